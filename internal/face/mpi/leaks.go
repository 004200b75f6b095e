package mpi

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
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
}

func (t *table[T]) reportLeaks() {
	var first *object
	count := 0
	for o := range t.all {
		if d, isType := any(o).(*dtype); isType && d.Predefined() { // a Fortran kind cannot be freed
			continue
		}
		if base := o.base(); base.origin != 0 {
			first = cmp.Or(first, base)
			count++
		}
	}
	if count > 0 && !t.state.rank.Job.Allowed("leak") {
		t.state.rank.Warn("leak of "+t.noun+"s", func() error {
			return fault.New(t.class, "%s never freed", finding.Count(count, t.noun)).With(t.state.rank.Job.Side(t.state.rank.ID, first.origin, ""))
		})
	}
}
