package job

import (
	"github.com/simrun-hpc/simrun/internal/finding"
)

// UnsearchableCheck marks the failure of a run that a search cannot follow, which is no fault of the program.
const UnsearchableCheck = "search"

func (j *Job) endUnsearchable(why string) {
	j.EndWith(&finding.Finding{Kind: finding.Error, Check: UnsearchableCheck, Headline: why})
}

// Direct is the supervisor's part in a run with a director. It reads the log, and if every rank waits it calls
// first and then has a step taken, if there is one.
func (j *Job) Direct(first func()) (quiet, picked bool) {
	d := j.Config.Director
	quiet = j.Schedule.Drain(d) && j.Config.Directed
	if err := d.Overflow(); err != nil && j.Config.Directed {
		j.endUnsearchable(err.Error())
		return false, false
	}
	if first(); !quiet || !j.Schedule.Drain(d) {
		return false, false
	}
	ordinal, step := d.Pick(uint64(j.Schedule.Hashes.Load()))
	if step != 0 {
		id := j.byOrdinal(ordinal)
		j.record(id).picked.Store(int64(step))
		j.Wake(id)
	}
	return true, step != 0
}

func (j *Job) byOrdinal(ordinal int) ID {
	for w := range j.worlds() {
		if ordinal < w.Size() {
			return w.ID(ordinal)
		}
		ordinal -= w.Size()
	}
	return j.First().ID(0)
}

// cast is a search.Cast.
type cast struct{ *Job }

func (c cast) RankName(rank int) string             { return c.Name(c.byOrdinal(rank)) }
func (c cast) Call(site int64) (name, place string) { return c.Describe(Site(site)) }

func (c cast) Stack(site int64) string {
	call, stack := c.Unresolved(Site(site))
	return call + stack
}
