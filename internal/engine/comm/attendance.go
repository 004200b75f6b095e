package comm

import (
	"math/bits"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// Members learn in one of two ways that all have come to a collective. Many count themselves in its record, and compare their
// calls with the first one's. A few look at each other's slots, which they have to read anyway, and leave the record alone.

const fewMembers = 4

func (c *Comm) isFew() bool { return len(c.members) <= fewMembers && !c.ep.Rank.Job.Strict() }

// attend follows the publication of the member's slot. The last to arrive finishes the work and wakes the rest.
func (a *participant) attend() {
	c, record := a.comm, a.record
	if a.few {
		a.unseen = (1<<len(a.slots) - 1) &^ (1 << c.index)
		if a.lookAround(true); a.needsFinish && record.arrived.Add(1) == int64(len(a.slots)) {
			a.finish()
		}
		c.wakeOthers()
		return
	}
	root := int(a.own().purpose.root)
	if a.until == everybody && root != c.index || root == noRoot || c.ep.Rank.Job.Strict() {
		record.awaited = true
	}
	first := record.first.Load() == 0 && record.first.CompareAndSwap(0, int64(c.index)+1)
	if !first {
		a.compare(int(record.first.Load()) - 1)
	}
	last := record.arrived.Add(1) == int64(len(a.slots))
	if last {
		a.finish()
	}
	// Under a seed, members may be waiting for the root alone.
	switch isRoot := root == c.index; {
	case last && record.awaited, record.sparse, isRoot && c.ep.Rank.Job.Config.Seeded, (isRoot || first) && record.watched.Load() != 0:
		c.wakeOthers()
	case last && !isRoot:
		c.ep.Rank.Job.WakeSleepers(c.members[root])
	}
}

func (a *participant) finish() {
	a.algorithm.finish(a)
	a.record.done.Store(int64(a.comm.index) + 1)
}

func (c *Comm) wakeOthers() {
	for index, id := range c.members {
		if index != c.index {
			c.ep.Rank.Job.WakeSleepers(id)
		}
	}
}

// lookAround leaves a mismatch to the member that finds it as it arrives. Of any two, one does.
func (a *participant) lookAround(arriving bool) {
	for rest := a.unseen; rest != 0; rest &= rest - 1 {
		other := bits.TrailingZeros8(rest)
		switch {
		case a.isAbsent(other):
			continue
		case a.slots[other].purpose == a.own().purpose:
		case arriving:
			a.compare(other)
		case !a.goesWith(other):
			continue
		}
		if a.unseen &^= 1 << other; !arriving {
			a.lastSeen = other + 1
		}
	}
}

// isComplete reports whether all have come, and the work that the last one does is done.
func (a *participant) isComplete() bool {
	if !a.few {
		return a.record.done.Load() != 0
	}
	if a.unseen != 0 {
		a.lookAround(false)
	}
	return a.unseen == 0 && (!a.needsFinish || a.record.done.Load() != 0 || a.record.otherOp.Load() != 0)
}

// lastToArrive gives an index of the members, or -1.
func (a *participant) lastToArrive() int {
	if a.few {
		return a.lastSeen - 1
	}
	return int(a.record.done.Load()) - 1
}

// earliestOf gives the index of a member that has arrived, or -1.
func (c *Comm) earliestOf(record *collectiveRecord, slots []slot) int {
	if c.isFew() {
		for member := range slots {
			if slots[member].site.Load() != 0 {
				return member
			}
		}
	}
	return int(record.first.Load()) - 1
}

func (a *participant) compare(other int) {
	if !a.goesWith(other) {
		a.failForMismatch()
	}
}

// compareWithRoot has no excuse for a root that finalizes.
func (a *participant) compareWithRoot(root int) {
	if theirs := a.slots[root].purpose; theirs != a.own().purpose && (theirs.name != a.own().purpose.name || !a.goesWith(root)) {
		a.failForMismatch()
	}
}

// failForMismatch ends the job, since another member came for another call or root. No handler could mend that.
func (a *participant) failForMismatch() {
	r, m := a.comm.ep.Rank, a.meeting()
	r.FailShortly(m, &a.request, func() *finding.Finding { return m.Mismatch(r.Job, Callers{r.ID: r.SiteWithCallers()}) })
}

// goesWith notes the differences that the collective can go on past.
func (a *participant) goesWith(other int) bool {
	switch mine, theirs := a.own().purpose, a.slots[other].purpose; {
	case mine.name != theirs.name:
		return a.excuseFromFinalize(other)
	case mine.root != theirs.root && mine.root != noRoot && theirs.root != noRoot:
		return false
	case mine.op != theirs.op && mine.op != 0 && theirs.op != 0:
		a.record.otherOp.Store(int64(a.comm.index) + 1)
	}
	return true
}

func (a *participant) isAbsent(member int) bool { return a.slots[member].site.Load() == 0 }

func (a *participant) firstAbsent() job.ID {
	index := int(a.record.absent.Load())
	for index < len(a.slots) && !a.isAbsent(index) {
		index++
	}
	a.record.absent.Store(int64(index))
	if index == len(a.slots) {
		return 0
	}
	return a.comm.members[index]
}
