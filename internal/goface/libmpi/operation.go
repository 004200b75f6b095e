//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An operation is a transfer's arguments.
type operation struct {
	kind                    C.enum_transfer
	origin, result, compare datatype.Buffer
	op                      *reduce.Op
	rma.Target
}

func (w *Window) Put(origin datatype.Buffer, to rma.Target) error {
	if w.isUsual(&to) {
		return w.moveUsual(true, origin.Base, &to)
	}
	return w.issue(&operation{kind: C.PUT, origin: origin, Target: to})
}

func (w *Window) Get(result datatype.Buffer, from rma.Target) error {
	if w.isUsual(&from) {
		return w.moveUsual(false, result.Base, &from)
	}
	return w.issue(&operation{kind: C.GET, result: result, Target: from})
}

// isUsual reports a put or get of basic elements within a part, for which issue's general way costs more than cgo does.
func (w *Window) isUsual(t *rma.Target) bool {
	return !w.ep.preemptible && w.requesting == nil && uint(t.Rank) < uint(len(w.sizes)) && t.Type.Predefined() &&
		uint(t.Displacement|t.Count) <= math.MaxInt32 && t.Displacement*w.unit+t.Count*t.Type.Size() <= w.sizes[t.Rank]
}

func (w *Window) moveUsual(put C.bool, base unsafe.Pointer, t *rma.Target) error {
	w.lend(base, t.Rank)
	return errorOf(C.move_basic(put, (*C.char)(base), C.int(t.Count), basicTypes[t.Type.Code()], C.int(t.Rank), C.MPI_Aint(t.Displacement), w.handle))
}

func (w *Window) Accumulate(origin datatype.Buffer, to rma.Target, op *reduce.Op) error {
	return w.issue(&operation{kind: C.ACCUMULATE, origin: origin, op: op, Target: to})
}

func (w *Window) GetAccumulate(origin, result datatype.Buffer, to rma.Target, op *reduce.Op) error {
	if w.latest = to; op == reduce.NoOp {
		origin = datatype.Buffer{Type: to.Type}
	} else if origin.Count != result.Count {
		return fault.New(fault.Count, "an accumulate of %d elements does not fit a result of %d", origin.Count, result.Count)
	}
	return w.issue(&operation{kind: C.GET_ACCUMULATE, origin: origin, result: result, op: op, Target: to})
}

func (w *Window) CompareAndSwap(origin, compare, result datatype.Buffer, to rma.Target) error {
	if w.latest = to; !to.Type.Predefined() {
		return fault.New(fault.Type, "compare-and-swap takes only integers and booleans")
	}
	return w.issue(&operation{kind: C.COMPARE_AND_SWAP, origin: origin, compare: compare, result: result, Target: to})
}

func (w *Window) check(o *operation, target datatype.Buffer) error {
	if err := w.checkRank(o.Rank); err != nil {
		return err
	}
	size := w.sizes[o.Rank]
	if _, end := target.Span(); w.flavor != rma.FlavorDynamic && end > 0 && (uint(o.Displacement) > uint(size) || o.Displacement*w.unit+end > size) {
		return fault.New(fault.RMARange, "bytes %d..%d are beyond %s, which has %d on its rank %d", o.Displacement*w.unit, o.Displacement*w.unit+end-1, w, size, o.Rank)
	}
	switch {
	case o.op == nil:
		return nil
	case o.op.IsUser():
		return fault.New(fault.Op, "a one-sided call takes only a predefined operation")
	}
	return o.op.Check(o.Type)
}

func (w *Window) issue(o *operation) error {
	ep, target := w.ep, datatype.Buffer{Count: o.Count, Type: o.Type}
	if o.Rank == comm.ProcNull {
		return nil
	}
	if err := w.check(o, target); err != nil {
		return err
	}
	var op C.MPI_Op
	if o.op != nil {
		op = basicOps[o.op.Code()]
	}
	given := C.struct_operation{o.kind, ep.buffer(o.origin), ep.buffer(o.result), ep.buffer(target), (*C.char)(o.compare.Base), C.int(o.Rank), C.MPI_Aint(o.Displacement)}
	if w.requesting != nil {
		var err error
		*w.requesting, err = ep.newRequest(o.origin, o.result).start(func() C.struct_started { return C.transfer(given, op, w.handle, true) })
		return err
	}
	w.lend(o.origin.Base, o.Rank)
	w.lend(o.result.Base, o.Rank)
	return ep.call(func() C.int { return C.transfer(given, op, w.handle, false).code })
}

func (w *Window) Requested(_ int, issue func() error) (*Request, error) {
	q := &Request{done: true, status: comm.EmptyStatus} // stays for no rank
	w.requesting = &q
	err := issue()
	w.requesting = nil
	return q, err
}

// Settle cannot flush outside a lock. It then reads the element once more, with a request: that ends after the fetch before it.
func (w *Window) Settle(target int) error {
	if w.locked[allRanks] || w.locked[target] || target == comm.ProcNull {
		return w.Flush(target, true)
	}
	at := w.latest
	again := datatype.Slice(make([]byte, at.Type.Size()), at.Type)
	again.Count = 1
	q, err := w.Requested(target, func() error { return w.GetAccumulate(again, again, at, reduce.NoOp) })
	if err == nil {
		_, err = q.Wait()
	}
	if err != nil {
		return fault.Of(err).Advise("This library can return a fetched value at once only under a lock.")
	}
	return nil
}
