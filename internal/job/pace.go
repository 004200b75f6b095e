package job

import (
	"runtime"
	"time"
)

// pace is what a process rank has learnt about sharing the machine's cores.
type pace struct {
	shy, shyness int // waits that will not yield, and how many the last slow yield caused
	nextLook     time.Duration
	moves        uint
}

// A yield to something that computes costs that its whole time slice, while a sleeper is woken at once.
// So after a slow yield some waits sleep without yielding, and more if it keeps happening.
const (
	slowYield        = time.Millisecond
	slowYieldPerRank = 50 * time.Microsecond
	maxShyness       = 1024
)

// Ranks that wake each other end up on one core, and the kernel is slow to part them. So a rank that
// yields goes back to a core of its own, less and less often if something keeps moving it away.
const (
	firstHomeLook = 250 * time.Microsecond
	maxMoves      = 12
)

var processStart = time.Now()

func (r *Rank) timedYield() {
	p, began := &r.pace, time.Since(processStart)
	if began >= p.nextLook && !r.several {
		runtime.LockOSThread()
		if moveToCore(int(r.Job.header.launcher) + int(r.record.rank)) {
			p.moves = min(p.moves+1, maxMoves)
		}
		runtime.UnlockOSThread()
		began = time.Since(processStart)
		p.nextLook = began + max(firstHomeLook, r.roundOfYields())<<p.moves
	}
	r.yield()
	if time.Since(processStart)-began > slowYield+r.roundOfYields() {
		p.shyness = min(4*p.shyness+1, maxShyness)
		p.shy = p.shyness
	} else {
		p.shyness -= (p.shyness + 31) / 32
	}
}

func (r *Rank) roundOfYields() time.Duration {
	return slowYieldPerRank * time.Duration(r.Job.header.ranks.Load())
}
