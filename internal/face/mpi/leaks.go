package mpi

import (
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// reportLeaks warns of objects that were never freed. That is legal, so it is never a finding.
func (st *State) reportLeaks() {
	if st.quietLeaks.Load() != 0 {
		return
	}
	st.communicators.reportLeaks()
	st.windows.reportLeaks()
	st.files.reportLeaks()
	st.datatypes.reportLeaks()
	st.operators.reportLeaks()
	st.groups.reportLeaks()
	for q := range st.requests.all {
		if q.IsPersistent() && !q.Active() { // an active one is a leftover
			q.origin = q.Site()
		}
	}
	st.requests.reportLeaks()
}

func (t *table[T]) reportLeaks() {
	made := map[job.Site]int{}
	for o := range t.all {
		if d, isType := any(o).(*dtype); isType && d.Predefined() { // a Fortran kind cannot be freed
			continue
		}
		if base := o.base(); base.origin != 0 {
			made[base.origin]++
		}
	}
	if rank := t.state.rank; len(made) > 0 && !rank.Job.Allowed("leak") {
		rank.Warn("leak of "+t.noun+"s", func() error { return t.leakOf(made) })
	}
}

// isUsersToFree leaves out what an installed library has made, or anything else with no source line.
func isUsersToFree(made finding.Side) bool {
	return len(made.Stack) > 0 && !made.Stack[0].System && source.IsLine(made.Stack[0].Where)
}

func (t *table[T]) leakOf(made map[job.Site]int) error {
	var first finding.Side
	rank, count := t.state.rank, 0
	for _, site := range slices.Sorted(maps.Keys(made)) {
		if side := rank.Job.Side(rank.ID, site, ""); isUsersToFree(side) && !rank.Job.Passes("leak", side) {
			if count == 0 {
				first = side
			}
			count += made[site]
		}
	}
	if count == 0 {
		return nil
	}
	noun := t.noun
	if t.class == fault.Request {
		noun = "persistent " + noun
	}
	return fault.New(t.class, "%s never freed", finding.Count(count, noun)).With(first)
}
