package rma

import (
	"cmp"
	"fmt"
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// allRanks is the target of LockAll.
const allRanks = -100

// A lockTable guards every lock of a window. A lock on all ranks is one entry, not one for each.
type lockTable struct {
	mutex              shm.Mutex
	used               shm.Word // some rank has asked for a lock
	all                partLock
	exclusives         int
	promisedExclusives int
	first, last        shm.Offset // claims that wait, oldest first
}

type partLock struct {
	// In a plain run shared locks are counted here, without the table's mutex, until anything else is asked of it.
	// The count then moves to holders, and this stays far below 0.
	uncontested shm.Word
	holders     int // -1 for an exclusive lock
	latest      job.ID
	site        job.Site // of its call, in a strict job
	// What the holders of exclusive and of shared locks have released.
	written, read job.SyncVar
	promises      promises
}

// A claim is a request for a lock.
type claim struct {
	next      shm.Offset
	granted   shm.Word
	rank      job.ID
	site      job.Site
	target    int
	exclusive bool
}

func (w *Window) lockOf(target int) *partLock {
	if target == allRanks {
		return &w.table.locks.all
	}
	return &w.parts[target].lock
}

// contest needs the table's mutex.
func (l *partLock) contest() {
	if l.uncontested.Load() >= 0 {
		l.holders += int(l.uncontested.Swap(math.MinInt64 / 2))
	}
}

// free reports whether no lock that is held conflicts with a claim. Waiting claims do not, since holding
// a reader back for a writer could deadlock a correct program.
func (w *Window) free(c *claim) bool {
	locks, lock := &w.table.locks, w.lockOf(c.target)
	if c.exclusive {
		lock.contest()
		locks.all.contest()
		return lock.holders == 0 && locks.all.holders == 0
	}
	return lock.holders >= 0 && (c.target != allRanks || locks.exclusives == 0)
}

// grant takes the lock for a claim if it is free.
func (w *Window) grant(c *claim) bool {
	if !w.free(c) {
		return false
	}
	lock := w.lockOf(c.target)
	if c.exclusive {
		w.table.locks.exclusives++
		lock.holders = -1
	} else {
		lock.holders++
	}
	lock.latest, lock.site = c.rank, c.site
	return true
}

func (w *Window) claimOf(target int, exclusive bool) claim {
	if w.rank.Job.Strict() {
		return claim{rank: w.rank.ID, site: w.locks.on(target).site, target: target, exclusive: exclusive}
	}
	return claim{rank: w.rank.ID, target: target, exclusive: exclusive}
}

func (w *Window) acquire(target int, exclusive bool) {
	if lock := w.lockOf(target); !exclusive && !w.rank.Job.Strict() && lock.uncontested.Add(1) > 0 {
		lock.latest = w.rank.ID
		return
	}
	locks, segment := &w.table.locks, w.rank.Job.Segment
	asked := w.claimOf(target, exclusive)
	locks.mutex.Lock()
	if broken := w.promiseAgainst(&asked); broken != nil {
		defer w.reportPromise(*broken)
	}
	if w.grant(&asked) {
		locks.mutex.Unlock()
		w.noteLocked(target)
		return
	}
	at := w.rank.Alloc(shm.SizeOf[claim](1))
	c := shm.At[claim](segment, at)
	c.rank, c.site, c.target, c.exclusive = asked.rank, asked.site, target, exclusive
	if locks.first == 0 {
		locks.first = at
	} else {
		shm.At[claim](segment, locks.last).next = at
	}
	locks.last = at
	locks.mutex.Unlock()
	w.rank.WaitFor(func() bool { return c.granted.Load() != 0 }, func() job.Reason { return w.describeLock(target) })
	segment.Free(at, shm.SizeOf[claim](1))
	w.noteLocked(target)
}

func (w *Window) describeLock(target int) job.Reason {
	w.table.locks.mutex.Lock()
	defer w.table.locks.mutex.Unlock()
	for rank := range w.parts {
		// Of several readers only the latest is known, and it may have left.
		if lock := w.lockOf(rank); lock.holders == -1 && (target == rank || target == allRanks) {
			return job.Reason{Detail: fmt.Sprintf("on %s of %s, which %s has locked", w.comm.PeerName(rank), w, w.rank.Job.Name(lock.latest)), Peer: lock.latest}
		}
	}
	reason := job.Reason{Detail: "on " + w.String(), Peer: w.table.locks.all.latest}
	if target != allRanks {
		reason.Detail = fmt.Sprintf("on %s of %s, which has a shared lock", w.comm.PeerName(target), w)
		reason.Peer = cmp.Or(w.lockOf(target).latest, reason.Peer)
	}
	return reason
}

func (w *Window) release(target int) {
	locks, lock, segment := &w.table.locks, w.lockOf(target), w.rank.Job.Segment
	if !w.rank.Job.Strict() && lock.uncontested.Add(-1) >= 0 {
		if lock.latest == w.rank.ID {
			lock.latest = 0
		}
		return
	}
	locks.mutex.Lock()
	defer locks.mutex.Unlock()
	if lock.holders == -1 {
		locks.exclusives--
		lock.holders = 1
	}
	if lock.holders--; lock.latest == w.rank.ID {
		lock.latest = 0
	}
	if lock.holders > 0 {
		return
	}
	var kept shm.Offset
	for link := &locks.first; *link != 0; {
		c := shm.At[claim](segment, *link)
		if !w.grant(c) {
			kept, link = *link, &c.next
			continue
		}
		rank, takenAgain := c.rank, c.exclusive && c.target == target
		*link = c.next
		c.granted.Store(1)
		if w.rank.Job.Wake(rank); takenAgain && *link != 0 { // so nothing has changed for the rest
			return
		}
	}
	locks.last = kept
}

// Lock opens an epoch of access to one target.
func (w *Window) Lock(target int, exclusive bool, assert Assert) error {
	if target == comm.ProcNull {
		w.nullLocks++
		return checkAssert(assert, NoCheck)
	}
	if err := w.checkRank(target); err != nil {
		return err
	}
	if w.locks.on(target) != nil {
		return syncError("%s of %s is already locked by this rank", w.comm.PeerName(target), w)
	}
	return w.lock(inLock, target, exclusive, assert)
}

// LockAll opens an epoch of shared access to every target.
func (w *Window) LockAll(assert Assert) error { return w.lock(inLockAll, allRanks, false, assert) }

func (w *Window) lock(kind access, target int, exclusive bool, assert Assert) error {
	if err := checkAssert(assert, NoCheck); err != nil {
		return err
	}
	if kind != inLock || w.access != inLock {
		err := w.requireNoAccess("locked")
		if w.access == inLock {
			err = w.rank.Forgive(fault.Of(err).SurvivedBy(fault.OpenMPI, "epoch"))
		}
		if err != nil {
			return err
		}
	}
	if w.hints.flags[hintNoLocks] {
		w.brokenPromise("%s is locked, but has the hint no_locks", w)
	}
	w.awaitOwner(target)
	if w.deliver(); w.rank.TakeLock != nil {
		w.rank.TakeLock()
	}
	if used := &w.table.locks.used; used.Load() == 0 {
		used.Store(1)
	}
	held := w.locks.newLock()
	*held = heldLock{target: target, exclusive: exclusive, promised: assert&NoCheck != 0}
	if w.rank.Job.Strict() {
		held.site, held.lazy = w.rank.Site(), !held.promised && w.mayLockLazily(target)
	}
	w.rank.Looked()
	w.closeFence()
	w.announceEpoch("lock", target, true)
	w.turn(kind)
	w.locks.add(held)
	if w.rank.NotesSteps() && !held.promised {
		held.step = w.rank.NewStep(search.Lock)
	}
	if held.promised {
		w.promise(target, exclusive)
	} else if w.rank.Directed() {
		w.lockInTurn(target, held)
	} else if !held.lazy || !w.postpone(target, exclusive) {
		w.acquire(target, exclusive)
	}
	if held.lazy {
		w.lazyLocks++
	} else {
		w.announceLocked(target, exclusive)
	}
	w.meet(refresh)
	w.rank.CheckMail()
	w.rank.Hesitate()
	if target != allRanks {
		w.checkUnexposed(target)
	} else if w.rank.Job.Strict() {
		for rank := range w.parts {
			w.checkUnexposed(rank)
		}
	}
	return nil
}

func (w *Window) checkUnexposed(target int) {
	if w.parts[target].exposed.Load() != 0 {
		w.rank.Survivable("epoch", func() error {
			return syncError("%s of %s is locked while it is exposed by MPI_Win_post", w.comm.PeerName(target), w)
		})
	}
}

// checkUnlocked is for a post.
func (w *Window) checkUnlocked() {
	var holder job.ID
	var site job.Site
	locked := false
	w.table.locks.mutex.Lock()
	for _, lock := range [...]*partLock{w.lockOf(allRanks), &w.own().lock} {
		if p := lock.promises; lock.holders != 0 || lock.uncontested.Load() > 0 {
			locked, holder, site = true, lock.latest, lock.site
		} else if p.shared+p.exclusive > 0 {
			locked, holder, site = true, p.rank, p.site
		}
	}
	w.table.locks.mutex.Unlock()
	if locked {
		w.rank.Survivable("epoch", func() error {
			problem := syncError("%s of %s is exposed by MPI_Win_post while it is locked", w.comm.PeerName(w.comm.Rank()), w)
			if holder != 0 {
				problem = problem.With(w.rank.Job.Side(holder, site, "has locked it"))
			}
			return problem.Advise("Unlock it first, and let this rank know, with a barrier or a message.")
		})
	}
}

// Unlock completes the operations on a target and closes the epoch.
func (w *Window) Unlock(target int) error {
	if target == comm.ProcNull {
		w.nullLocks = max(w.nullLocks-1, 0)
		return nil
	}
	if err := w.checkRank(target); err != nil {
		return err
	}
	if w.locks.on(target) == nil {
		return syncError("%s of %s is unlocked, but this rank has not locked it with MPI_Win_lock", w.comm.PeerName(target), w)
	}
	return w.unlock(target, w.owner(target))
}

// UnlockAll closes the epoch that LockAll opened.
func (w *Window) UnlockAll() error {
	if w.access != inLockAll {
		return syncError("%s has no epoch from MPI_Win_lock_all to close", w)
	}
	return w.unlock(allRanks, transfer.All)
}

func (w *Window) unlock(target int, owner job.ID) error {
	w.holdLock(target)
	if len(w.locks.all) == 1 {
		owner = transfer.All // even those that were forgiven for having no lock
	}
	err := w.queue.Complete(owner)
	w.meet(publish)
	if w.rank.On.Released.Heard() {
		w.announceUnlocked(target, w.locks.on(target).exclusive)
	}
	if held := w.locks.on(target); held.promised {
		w.endPromise(target, held.exclusive)
	} else {
		if w.release(target); held.granted != 0 {
			w.rank.Tell(search.Unlocked, held.granted)
		}
	}
	w.noteUnlock()
	w.announceEpoch("lock", target, false)
	if w.locks.remove(target); len(w.locks.all) == 0 {
		w.turn(noAccess)
	} else if target == allRanks {
		w.turn(inLock)
	} else {
		w.turn(w.access)
	}
	if w.wrote && !w.read && !w.mapped {
		w.rank.GiveWayAfterWriting()
	} else {
		w.rank.GiveWay()
	}
	w.wrote, w.read = false, false
	return err
}

// Flush completes the operations on a target: at the origin only if local, else at the target too.
func (w *Window) Flush(target int, local bool) error {
	if target == comm.ProcNull {
		return nil
	}
	if err := w.checkRank(target); err != nil {
		return err
	}
	if w.access != inLockAll && w.locks.on(target) == nil {
		if err := w.strayFlush(syncError("%s of %s is flushed, but is not locked", w.comm.PeerName(target), w)); err != nil {
			return err
		}
	}
	w.holdLock(target)
	return w.flush(w.owner(target), local)
}

// FlushAll is Flush for every target.
func (w *Window) FlushAll(local bool) error {
	if !w.passive() {
		if err := w.strayFlush(syncError("%s is flushed, but no rank is locked", w)); err != nil {
			return err
		}
	}
	w.holdLock(allRanks)
	return w.flush(transfer.All, local)
}

func (w *Window) strayFlush(problem *fault.Error) error {
	survivor := fault.OpenMPI
	if w.access == inLock {
		survivor = fault.MPICH
	}
	return w.rank.Forgive(problem.Advise("A flush belongs in a passive target epoch.").SurvivedBy(survivor, "epoch"))
}

func (w *Window) passive() bool { return w.access >= inLock || w.nullLocks > 0 }

func (w *Window) flush(owner job.ID, local bool) (err error) {
	if local {
		err = w.queue.CompleteLocal(owner)
	} else {
		err = w.queue.Complete(owner)
	}
	w.meet(neitherWay)
	w.rank.GiveWay()
	return err
}
