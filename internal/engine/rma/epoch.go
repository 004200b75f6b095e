package rma

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Assert is a set of promises to a call that opens or closes an epoch, numbered as in the standard ABI.
type Assert int

// The promises.
const ( //c:mpi
	NoCheck   Assert = 1024 << iota // = MPI_MODE_NOCHECK
	NoPrecede                       // = MPI_MODE_NOPRECEDE
	NoPut                           // = MPI_MODE_NOPUT
	NoStore                         // = MPI_MODE_NOSTORE
	NoSucceed                       // = MPI_MODE_NOSUCCEED
)

// An access is the kind of access epoch that a rank has open.
type access uint8

const ( //c:mpi
	noAccess  access = iota
	mayFence         // after a fence, which has opened an epoch only if an operation follows
	inFence          // after that operation
	inStart          // from Start to Complete
	inLock           // while any single rank is locked
	inLockAll        // from LockAll to UnlockAll
)

var accessWords = [...]string{
	inFence: "a fence epoch has operations that no fence has closed", inStart: "an epoch from MPI_Win_start is open",
	inLock: "a lock is held", inLockAll: "all ranks are locked",
}

// epochs is one rank's own state of synchronization.
type epochs struct {
	access     access
	fences     int
	active     int // fence and start epochs that have had operations
	locks      heldLocks
	started    map[int]*started // by target
	starts     []started        // what those point to
	targets    []int            // the keys of started, in order
	posted     []*comm.Request  // one for each origin, done when that has completed
	posting    bool
	postedWith Assert
	nullLocks  int // locks on MPI_PROC_NULL
	// What the operations since the last unlock have done. A permit counts as a read.
	wrote, read  bool
	scratchRanks []int
}

func syncError(format string, args ...any) *fault.Error {
	return fault.New(fault.RMASync, format, args...)
}

func (w *Window) requireNoAccess(verb string) error {
	if w.access > mayFence {
		return syncError("%s cannot be %s while %s", w, verb, accessWords[w.access]).Advise("Close that epoch first.")
	}
	return nil
}

func (w *Window) requireNoExposure(verb string) error {
	if w.posting {
		return syncError("%s cannot be %s while an epoch from MPI_Win_post is open", w, verb).Advise("Close it with MPI_Win_wait first.")
	}
	return nil
}

func checkAssert(given, legal Assert) error {
	if given&^legal != 0 {
		return fault.New(fault.Assert, "the assertion %d has bits that this call does not take", given)
	}
	return nil
}

func (w *Window) brokenPromise(format string, args ...any) {
	w.rank.Survivable("assertion", func() error {
		return syncError(format, args...).Advise("A library may rely on an assertion or a hint, so a false one can corrupt data.")
	})
}

// Fence is collective. It completes all operations, and may open an epoch for more.
func (w *Window) Fence(assert Assert) error {
	err := cmp.Or(checkAssert(assert, NoPrecede|NoPut|NoStore|NoSucceed), w.requireNoExposure("fenced"))
	switch {
	case err != nil:
	case w.access >= inLock:
		err = w.rank.Forgive(fault.Of(w.requireNoAccess("fenced")).SurvivedBy(fault.OpenMPI, "epoch"))
	case w.access != inFence:
		err = w.requireNoAccess("fenced")
	case assert&NoPrecede != 0:
		w.brokenPromise("a fence with MPI_MODE_NOPRECEDE completes operations")
	}
	w.deliver()
	w.holdLock(allRanks)
	if err = cmp.Or(err, w.queue.Complete(transfer.All)); err != nil {
		return err
	}
	w.closeFence()
	w.fences++
	w.own().noPut[w.fences%2] = assert&(NoPut|NoSucceed) == NoPut
	switch {
	case w.access >= inLock:
		w.turn(w.access)
	case assert&NoSucceed != 0:
		w.turn(noAccess)
	default:
		w.turn(mayFence)
	}
	w.meet(publish)
	if w.rank.Job.Strict() {
		w.enterFence(assert&NoPrecede != 0)
	}
	w.synchronize("fence", assert&(NoPrecede|NoSucceed), w.earlyFence)
	w.meet(refresh)
	if w.access == mayFence {
		w.announceEpoch("fence", noTarget, true)
	}
	return nil
}

// admit checks that an epoch covers an operation on a target, and waits until the target allows it.
func (w *Window) admit(target int, writes bool) error {
	noPut := false
	switch w.access {
	case inLockAll:
	case mayFence, inFence:
		if w.earlyFence {
			w.awaitFence(target)
		}
		if w.access == mayFence {
			w.active++
		}
		w.access, noPut = inFence, w.parts[target].noPut[w.fences%2]
	case inLock:
		if held := w.locks.on(target); held == nil {
			w.holdLock(allRanks)
			return w.rank.Forgive(syncError("%s of %s is accessed, but only other ranks are locked", w.comm.PeerName(target), w).SurvivedBy(fault.MPICH, "epoch"))
		} else if held.lazy {
			w.useLock(target)
		}
	case inStart:
		s := w.started[target]
		if s == nil {
			return syncError("%s of %s is accessed, but is not in the group given to MPI_Win_start", w.comm.PeerName(target), w)
		}
		w.awaitPost(s)
		noPut = s.posted&NoPut != 0
	default:
		return w.outsideEpoch()
	}
	if noPut && writes {
		w.brokenPromise("%s of %s is written, but has asserted MPI_MODE_NOPUT", w.comm.PeerName(target), w)
	}
	return nil
}

func (w *Window) outsideEpoch() *fault.Error {
	return syncError("%s is accessed outside any epoch", w).Advise("Open one first: with a fence, a lock, or MPI_Win_start.")
}

// A program that has closed this many epochs is taken to wait for its transfers as the standard says.
const epochsBeforeMail = 4

// targetWillSynchronize is for an operation that has been admitted.
func (w *Window) targetWillSynchronize() bool {
	return w.active > epochsBeforeMail && (w.access == inFence || w.access == inStart) && w.flavor == FlavorCreate
}

// Sync orders the rank's loads and stores with operations on its memory. Loops poll with it.
func (w *Window) Sync() {
	if !w.passive() {
		w.rank.Survivable("epoch", func() error {
			return syncError("%s is synchronized outside a passive target epoch", w).
				Advise("Call MPI_Win_lock_all first. With MPI_MODE_NOCHECK it waits for nobody.")
		})
	}
	transfer.OrderMemory()
	w.meet(publish | refresh)
	w.rank.GiveWay()
}

func (w *Window) owner(target int) job.ID { return w.parts[target].place.Owner }
