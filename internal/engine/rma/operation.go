package rma

import (
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Target is Count elements of Type in a rank's part. The displacement is in that rank's unit.
type Target struct {
	Rank, Displacement, Count int
	Type                      *datatype.Type
}

func (t *Target) data() datatype.Buffer { return datatype.Buffer{Count: t.Count, Type: t.Type} }

// Put writes to a target.
func (w *Window) Put(origin datatype.Buffer, to Target) error {
	if err := w.checkFlow(origin, to.data(), &to); err != nil {
		if origin.Count, err = w.cut(origin, to.data(), err); err != nil {
			return err
		}
	}
	return w.issue(&transfer.Op{Kind: transfer.Put, Origin: origin}, &to)
}

// Get reads from a target.
func (w *Window) Get(result datatype.Buffer, from Target) error {
	if err := w.checkFlow(from.data(), result, &from); err != nil {
		if from.Count, err = w.cut(from.data(), result, err); err != nil {
			return err
		}
	}
	return w.issue(&transfer.Op{Kind: transfer.Get, Result: result}, &from)
}

// Accumulate folds origin into a target, atomically for each element.
func (w *Window) Accumulate(origin datatype.Buffer, to Target, op *reduce.Op) error {
	if op == reduce.NoOp {
		return fault.New(fault.Op, "MPI_NO_OP is only for calls that fetch")
	}
	if err := w.checkUpdate(origin, &to, op); err != nil {
		return err
	}
	return w.issue(&transfer.Op{Kind: transfer.Update, Origin: origin, Reduce: op}, &to)
}

// GetAccumulate is Accumulate that also fetches the old values. With reduce.NoOp, origin is ignored.
func (w *Window) GetAccumulate(origin, result datatype.Buffer, to Target, op *reduce.Op) error {
	if op == reduce.NoOp {
		origin = datatype.Buffer{}
	}
	if err := w.checkUpdate(origin, &to, op); err != nil {
		return err
	}
	if err := w.checkFetch(origin, result, &to); err != nil {
		return err
	}
	return w.issue(&transfer.Op{Kind: transfer.Update, Origin: origin, Result: result, Reduce: op}, &to)
}

// FetchAndOp is GetAccumulate of one element of a predefined type.
func (w *Window) FetchAndOp(origin, result datatype.Buffer, to Target, op *reduce.Op) error {
	if !to.Type.Predefined() {
		derived := fault.New(fault.Type, "this call takes only a predefined datatype")
		if err := w.rank.Forgive(derived.SurvivedBy(fault.OpenMPI, "argument")); err != nil {
			return err
		}
	}
	return w.GetAccumulate(origin, result, to, op)
}

// CompareAndSwap stores origin in one element if that equals compare, and fetches its old value.
func (w *Window) CompareAndSwap(origin, compare, result datatype.Buffer, to Target) error {
	if kind := to.Type.Kind(); !to.Type.Predefined() || kind < datatype.Bits || kind > datatype.Logical {
		unfit := fault.New(fault.Type, "compare-and-swap takes only a predefined integer, logical or byte datatype")
		if kind == datatype.Float { // whose bits are compared
			unfit = unfit.SurvivedBy(fault.OpenMPI, "argument")
		}
		if err := w.rank.Forgive(unfit); err != nil {
			return err
		}
	}
	if err := w.checkFetch(origin, result, &to); err != nil {
		return err
	}
	return w.issue(&transfer.Op{Kind: transfer.CompareSwap, Origin: origin, Compare: compare, Result: result}, &to)
}

// Request follows an operation that has succeeded, to make it a request-based one.
func (w *Window) Request(target int) (*comm.Request, error) {
	if !w.passive() {
		// The standard forbids it, but every library takes it and its meaning is plain.
		w.rank.Warn("epoch", func() error { return syncError("a request-based operation on %s is outside a passive target epoch", w) })
	}
	if target == comm.ProcNull {
		return w.comm.Endpoint().Completed(comm.EmptyStatus, nil), nil
	}
	q := w.comm.Endpoint().NewRequest()
	w.holdLock(target)
	if !w.rank.Watched() { // the operation is complete, and nothing listens
		q.Complete(comm.EmptyStatus, nil)
		return q, nil
	}
	return q, w.queue.Requested(w.owner(target), q.Attachments(), q.CompleteAfter)
}

// checkFlow applies the rules of a send and its receive.
func (w *Window) checkFlow(from, to datatype.Buffer, t *Target) error {
	if from.Type == to.Type && from.Count == to.Count || t.Rank == comm.ProcNull {
		return nil
	}
	size := from.Size()
	if size > to.Size() {
		return fault.New(fault.Truncate, "a transfer of %s does not fit the %d at its destination", finding.Count(size, "byte"), to.Size())
	}
	if size > 0 && !from.Signature().Matches(to.Type.Signature(size)) {
		sent, received := from.Signature(), to.Type.Signature(size)
		w.rank.Survivable("type-mismatch", func() error {
			return fault.New(fault.Type, "a transfer of %v arrives as %v", sent, received).
				Advise("The origin and target types must match, element by element.")
		})
	}
	return nil
}

// cut gives the items of a transfer that fit its destination, which are all that MPICH moves.
func (w *Window) cut(from, to datatype.Buffer, tooLong error) (count int, err error) {
	if to.Size()%from.Type.Size() != 0 {
		return 0, tooLong
	}
	return to.Size() / from.Type.Size(), w.rank.Forgive(fault.Of(tooLong).SurvivedBy(fault.MPICH, "size-mismatch"))
}

func (w *Window) checkUpdate(origin datatype.Buffer, to *Target, op *reduce.Op) error {
	if op.IsUser() {
		return fault.New(fault.Op, "a one-sided call takes only a predefined operation")
	}
	if to.data().Size() == 0 && origin.Size() == 0 {
		return nil
	}
	if err := sameElement(origin, to); err != nil {
		if op == reduce.Replace { // which only moves bytes
			err = w.rank.Forgive(fault.Of(err).SurvivedBy(fault.OpenMPI, "type-mismatch"))
		}
		if err != nil {
			return err
		}
	}
	if err := op.Check(to.Type); err != nil {
		if e := fault.Of(err); e.Survivor != 0 {
			e.Survivor = fault.MPICH // which checks less here than in a reduction
		}
		if err = w.rank.Forgive(err); err != nil {
			return err
		}
	}
	return w.checkFlow(origin, to.data(), to)
}

func sameElement(local datatype.Buffer, t *Target) error {
	element := t.Type.Element()
	switch {
	case t.Type.Size() == 0:
		return nil
	case element == nil:
		return fault.New(fault.Type, "the target datatype of an atomic operation mixes several basic types")
	case local.Size() > 0 && local.Type.Element() != element && local.Type.Signature(element.Size()) != element.Signature(element.Size()):
		return fault.New(fault.Type, "an atomic operation has %s at its target, but %v at its origin", element.Name(), local.Signature())
	}
	return nil
}

func (w *Window) checkFetch(origin, result datatype.Buffer, t *Target) error {
	if datatype.Overlap(origin, result) {
		w.rank.Survivable("overlap", func() error { return fault.New(fault.Buffer, "the origin and result buffers overlap") })
	}
	if err := sameElement(result, t); err != nil {
		return err
	}
	return w.checkFlow(t.data(), result, t)
}

// issue checks the epoch and the range, and starts the transfer.
func (w *Window) issue(op *transfer.Op, t *Target) error {
	if t.Rank == comm.ProcNull {
		if w.access == noAccess && w.nullLocks == 0 {
			return w.rank.Forgive(w.outsideEpoch().SurvivedBy(fault.MPICH, "epoch"))
		}
		return nil
	}
	if err := w.checkRank(t.Rank); err != nil {
		return err
	}
	if t.Displacement < 0 && w.flavor != FlavorDynamic {
		return fault.New(fault.Disp, "the target displacement is %d", t.Displacement)
	}
	data := t.data()
	empty := data.Size() == 0
	if err := w.admit(t.Rank, !empty && op.Writes()); err != nil || empty {
		return err
	}
	if err := w.locate(op, t, data); err != nil {
		return err
	}
	if w.rank.Job.Strict() {
		w.comm.Endpoint().CheckWritable(op.Result)
		if op.Writes() {
			w.comm.Endpoint().CheckWritable(data)
		}
	}
	w.wrote, w.read = true, w.read || op.Result.Count > 0 || t.Rank == w.comm.Rank()
	op.Count, op.Type, op.Lock, op.Waived = t.Count, t.Type, &w.parts[t.Rank].atomics, job.Order(allOrders&^w.hints.ordering)
	if op.Patient = w.targetWillSynchronize(); w.rank.On.Issued.Heard() {
		held := w.locks.on(t.Rank)
		op.SharedLock = w.access == inLockAll || held != nil && !held.exclusive
	}
	return w.queue.Issue(op)
}

func (w *Window) locate(op *transfer.Op, t *Target, data datatype.Buffer) error {
	p := &w.parts[t.Rank]
	lo, hi := data.Span()
	if w.flavor == FlavorDynamic {
		var attached bool
		if op.Place, op.Displacement, attached = w.locateDynamic(p, t.Displacement, data); !attached {
			return w.unattached(t.Rank, uintptr(t.Displacement+lo), hi-lo, op.Writes())
		}
		return nil
	}
	op.Place, op.Displacement = p.place, t.Displacement*p.unit
	if t.Displacement > math.MaxInt32 && t.Displacement > math.MaxInt/2/p.unit {
		return fault.New(fault.RMARange, "the displacement %d is far beyond %s", t.Displacement, w)
	}
	if lo += op.Displacement; lo < 0 || hi > p.size-op.Displacement {
		beyond := fault.New(fault.RMARange, "bytes %d..%d are beyond %s, which has %s on %s", lo, op.Displacement+hi-1, w, finding.Count(p.size, "byte"), w.comm.PeerName(t.Rank)).
			Advise("A displacement counts in the target's displacement unit.")
		// If only the size was given too small, the program's own memory goes on. What follows other windows is simrun's.
		if w.flavor == FlavorCreate && p.size > 0 && p.place.Offset == 0 && lo >= 0 &&
			w.isMapped(t.Rank, p.place.Address+uintptr(lo), op.Displacement+hi-lo) {
			return w.rank.Forgive(beyond.SurvivedIfFatal("window-memory"))
		}
		return beyond
	}
	return nil
}
