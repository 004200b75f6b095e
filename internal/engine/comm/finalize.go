package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const finalizeName = "finalize"

// finalizeTogether repeats a collective until all members have come to finalize. It stands in at the collectives that are excused.
// It reports false if a signal handler has finalized some rank, since anything may then be left undone.
func (c *Comm) finalizeTogether() bool {
	r := c.ep.Rank
	if r.BeginToFinalize() {
		r.WaitFor(r.World.FinalizedAbruptly, func() job.Reason { return job.Reason{Detail: "in a signal handler, for all ranks to finalize"} })
		return false
	}
	for again := true; again; {
		var stray finding.Side
		q := c.beginInternal(&Internal{Name: finalizeName, Read: func(g Gathered) error {
			member := int(g.a.record.stray.Load()) - 1
			if again = member >= 0; again {
				stray = g.Side(member, "")
			}
			return nil
		}}, true)
		if r.WaitFor(func() bool { return q.Done() || r.World.FinalizedAbruptly() }, q.Describe); !q.Done() {
			return false
		}
		_ = c.ep.await(q) // Read never fails
		if again {
			r.Warn("skipped-collective", func() error {
				return fault.New(fault.Other, "a rank finalizes without a collective call that others have made on %s", c).With(stray).
					Advise("Every rank must make the same collective calls, in the same order.")
			})
		}
	}
	return true
}

// excuseFromFinalize reports whether one of two members finalizes, and the other has come for a collective
// that needs nothing of it in a real library: one in which only the root sends, or a barrier that is left open.
func (a *participant) excuseFromFinalize(other int) bool {
	stray, finalizing := a.comm.index, nameHash(finalizeName, true)
	if a.slots[stray].purpose.name == finalizing {
		stray, other = other, stray
	}
	name := a.slots[stray].purpose.name
	harmless := name == uint16(Barrier)<<1|1 || int(name>>1) < len(patterns) && Kind(name>>1).has(fromRoot)
	if !harmless || a.slots[other].purpose.name != finalizing || !a.lenient {
		return false
	}
	a.record.stray.Store(int64(stray) + 1)
	return true
}
