package rma

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
)

// The standard lets several calls return before their work is done. A seeded run makes use of that, and
// in any strict run they order no more than they must.
type freedoms struct {
	earlyFence  bool  // the last one was no barrier
	undelivered []int // the targets of an epoch that is complete only at the origin
	lazyLocks   int   // held, but not yet known to be
	postponed   *postponedLock
}

// A postponedLock is the window's only lock, and is not taken yet.
type postponedLock struct {
	target, thread, call, operations int
	exclusive                        bool
}

// maxPostponed bounds the operations that wait for a lock.
const maxPostponed = 64

// enterFence lets the operations that follow an early fence at other ranks reach this one.
func (w *Window) enterFence(early bool) {
	own := w.own()
	if w.earlyFence = early; early {
		w.rank.On.Released.Announce(&own.opened)
	}
	if own.fences.Store(int64(w.fences)); own.awaited.Swap(0) != 0 {
		for rank := range w.parts {
			w.rank.Job.Wake(w.owner(rank))
		}
	}
}

func (w *Window) awaitFence(target int) {
	p, number := &w.parts[target], int64(w.fences)
	if p.fences.Load() < number {
		w.rank.WaitFor(func() bool {
			p.awaited.Store(1)
			return p.fences.Load() >= number
		}, func() job.Reason {
			return job.Reason{Detail: fmt.Sprintf("for %s to enter the fence of %s", w.comm.PeerName(target), w), Peer: w.owner(target)}
		})
	}
	w.rank.On.Acquired.Announce(&p.opened)
}

// deliverLater has the targets of a complete epoch wait for what is still held back.
func (w *Window) deliverLater() {
	w.undelivered = w.targets
	for _, target := range w.targets {
		w.parts[target].undelivered.Add(1)
	}
	w.queue.Linger(w.deliver, w.tellDelivered)
}

// deliver comes before the rank's next synchronization on the window, at the latest.
func (w *Window) deliver() {
	if w.undelivered == nil {
		return
	}
	w.queue.Land()
	w.tellDelivered()
	w.undelivered = nil
}

func (w *Window) tellDelivered() {
	for _, target := range w.undelivered {
		w.parts[target].undelivered.Add(-1)
		w.rank.Job.Wake(w.owner(target))
	}
	w.undelivered = w.undelivered[:0]
}

func (w *Window) isDelivered() bool { return w.own().undelivered.Load() == 0 }

// mayLockLazily reports whether a lock need not be held when its call returns, since it can protect no load or
// store. Threads are spared, as one could then be left waiting for another's lock.
func (w *Window) mayLockLazily(target int) bool {
	return target != allRanks && target != w.comm.Rank() && !w.mapped && !w.rank.AnyThreadCalls()
}

// postpone reports whether it has put the taking of a lock off. A rank still takes its locks in the order of its calls.
func (w *Window) postpone(target int, exclusive bool) bool {
	r := w.rank
	if len(w.locks.all) > 1 || r.Choose(sched.ChooseHold, 2) == 0 || r.Choose(sched.ChooseUnbuffered, 2) == 1 {
		return false
	}
	w.putOff(target, exclusive)
	return true
}

func (w *Window) putOff(target int, exclusive bool) {
	r := w.rank
	w.postponed, r.TakeLock = &postponedLock{target: target, thread: r.Thread, call: r.CallNumber(), exclusive: exclusive}, w.takePostponed
	w.queue.Postpone()
}

func (w *Window) takePostponed() {
	if p := w.postponed; p != nil && w.rank.Directed() {
		w.rank.Wait(w.granting(p.target))
	} else if p != nil {
		w.postponed, w.rank.TakeLock = nil, nil
		if w.rank.CallNumber()-p.call > p.operations+1 { // one of its other calls may have said that the lock is held
			w.rank.StandBack()
		}
		w.acquire(p.target, p.exclusive)
		w.grantPostponed(p)
	}
}

// takeIfFree is for a program that counts on its transfers to land in the end.
func (w *Window) takeIfFree() {
	p := w.postponed
	if p == nil || p.operations == 0 { // it was registered for an earlier lock
		return
	}
	asked := w.claimOf(p.target, p.exclusive)
	w.table.locks.mutex.Lock()
	granted := w.grant(&asked)
	w.table.locks.mutex.Unlock()
	if granted {
		w.noteLocked(p.target)
		current := w.rank.Thread
		w.postponed, w.rank.TakeLock, w.rank.Thread = nil, nil, p.thread
		w.grantPostponed(p)
		w.queue.Land()
		w.rank.Thread = current
	}
}

func (w *Window) grantPostponed(p *postponedLock) {
	if p.operations > 0 {
		w.announceLocked(p.target, p.exclusive)
	}
	w.queue.Grant()
}

// useLock comes before an operation under a lazy lock.
func (w *Window) useLock(target int) {
	if p := w.postponed; p == nil || p.operations == maxPostponed {
		w.holdLock(target)
	} else if p.operations++; p.operations == 1 {
		w.rank.Linger(w.takeIfFree)
	}
}

// holdLock comes before whatever shows that the lock on a target, or on allRanks that are locked, is held.
func (w *Window) holdLock(target int) {
	if w.lazyLocks == 0 {
		return
	}
	w.takePostponed()
	for _, held := range w.locks.all {
		if locked := held.target; held.lazy && (target == locked || target == allRanks) {
			held.lazy = false
			w.lazyLocks--
			w.rank.Follow(held.granted)
			w.announceLocked(locked, held.exclusive)
		}
	}
}
