package rma

import (
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// Some libraries, OpenCoarrays among them, have each rank lock and clear its part of a new window, with no barrier after.
// With a core for each rank that is done before anyone reaches the part. A plain run gives the owner as much time.
const headStart = 10 * time.Millisecond

// A partStart is how far a part's owner has come since the window was made.
type partStart struct {
	madeAt   shm.Word // in nanoseconds, once the call has returned
	unlocked shm.Word // it has ended its first lock, which was on itself
}

// A firstLock is what a rank locked first on a window.
type firstLock uint8

const (
	noLockYet firstLock = iota
	lockedItself
	lockedOthers // or the ranks have turned out not to act alike
)

// awaitOwner takes a target to begin as this rank did.
func (w *Window) awaitOwner(target int) {
	itself := target == w.comm.Rank()
	switch {
	case w.firstLock == noLockYet && itself && !w.rank.Job.Strict():
		w.firstLock = lockedItself
	case w.firstLock == noLockYet:
		w.firstLock = lockedOthers
	case w.firstLock == lockedItself && !itself && target != allRanks:
		start := &w.parts[target].start
		w.rank.Spin(func() bool {
			if start.unlocked.Load() != 0 {
				return true
			}
			if made := start.madeAt.Load(); made != 0 && time.Since(time.Unix(0, made)).Abs() > headStart {
				w.firstLock = lockedOthers
			}
			return w.firstLock == lockedOthers
		})
	}
}

func (w *Window) noteUnlock() {
	if unlocked := &w.own().start.unlocked; w.firstLock == lockedItself && unlocked.Load() == 0 {
		unlocked.Store(1)
	}
}
