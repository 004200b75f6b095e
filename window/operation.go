package window

import (
	"bytes"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/sim"
)

func (w *Window[T]) buffer(data []T) datatype.Buffer { return datatype.Slice(data, w.element) }

func (w *Window[T]) operation(op sim.Op) *reduce.Op { return goface.OpFor[T](w.rank, goface.Op(op)) }

func (h *handle) at(target, offset, count int) rma.Target {
	if h.flavor == FlavorDynamic {
		offset = addressOf(offset, h.element.Size())
	}
	return rma.Target{Rank: target, Displacement: offset, Count: count, Type: h.element}
}

// Put copies data into the target's part, from offset on.
func (w *Window[T]) Put(data []T, target, offset int) {
	if d := w.direct(target); d.holds(offset, len(data)) {
		copy(d.memory[offset:], data)
		return
	}
	defer w.rank.QuickCall("Window.Put").Leave()
	w.issued(target, w.engine().Put(w.buffer(data), w.at(target, offset, len(data))))
}

// Get fills result from the target's part, from offset on.
func (w *Window[T]) Get(result []T, target, offset int) {
	if d := w.direct(target); d.holds(offset, len(result)) {
		copy(result, d.memory[offset:])
		return
	}
	defer w.rank.QuickCall("Window.Get").Leave()
	w.issued(target, w.engine().Get(w.buffer(result), w.at(target, offset, len(result))))
}

// Accumulate is a Put that combines each element with the one that is there, atomically.
func (w *Window[T]) Accumulate(data []T, target, offset int, op sim.Op) {
	if d := w.direct(target); d.holds(offset, len(data)) && w.knows(op) && w.fold != reduce.NoOp {
		d.Atomics.Lock()
		w.fold.Fold(bytesOf(data), bytesOf(d.memory[offset:]), w.element)
		d.Atomics.Unlock()
		return
	}
	defer w.rank.QuickCall("Window.Accumulate").Leave()
	fold := w.operation(op)
	w.issued(target, w.engine().Accumulate(w.buffer(data), w.at(target, offset, len(data)), fold))
	if len(data) > 0 { // or else the engine has not checked it
		w.learn(op, fold)
	}
}

// GetAccumulate is an Accumulate that also fills result with the old elements. With [sim.NoOp], data is ignored.
func (w *Window[T]) GetAccumulate(data, result []T, target, offset int, op sim.Op) {
	defer w.rank.QuickCall("Window.GetAccumulate").Leave()
	w.rank.Check(w.engine().GetAccumulate(w.buffer(data), w.buffer(result), w.at(target, offset, len(result)), w.operation(op)))
}

// FetchAndOp combines value with one element atomically, and returns the old element. Unlike MPI's
// call, it needs no flush before its result is used.
func (w *Window[T]) FetchAndOp(value T, target, offset int, op sim.Op) T {
	if d := w.direct(target); d.holds(offset, 1) && w.knows(op) && w.spare != nil {
		d.Atomics.Lock()
		old := d.memory[offset]
		if w.adds {
			*(*uint64)(unsafe.Pointer(&d.memory[offset])) += *(*uint64)(unsafe.Pointer(&value))
		} else {
			w.spare.value[0] = value
			w.fold.Fold(bytesOf(w.spare.value[:]), bytesOf(d.memory[offset:]), w.element)
		}
		d.Atomics.Unlock()
		w.polled("Window.FetchAndOp")
		return old
	}
	defer w.rank.QuickCall("Window.FetchAndOp").Leave()
	o, fold := w.borrow(), w.operation(op)
	o.value[0] = value
	w.issued(target, w.engine().GetAccumulate(w.buffer(o.value[:]), w.buffer(o.result[:]), w.at(target, offset, 1), fold))
	w.learn(op, fold)
	return w.fetched(o, target)
}

// CompareAndSwap stores value in one element if that equals expected, atomically, and returns the old
// element at once. The elements must be integers or booleans.
func (w *Window[T]) CompareAndSwap(expected, value T, target, offset int) T {
	if d := w.direct(target); d.holds(offset, 1) && w.swaps {
		d.Atomics.Lock()
		old := d.memory[offset]
		if bytes.Equal(bytesOf([]T{old}), bytesOf([]T{expected})) {
			d.memory[offset] = value
		}
		d.Atomics.Unlock()
		w.polled("Window.CompareAndSwap")
		return old
	}
	defer w.rank.QuickCall("Window.CompareAndSwap").Leave()
	o := w.borrow()
	o.value[0], o.expected[0] = value, expected
	w.issued(target, w.engine().CompareAndSwap(w.buffer(o.value[:]), w.buffer(o.expected[:]), w.buffer(o.result[:]), w.at(target, offset, 1)))
	w.swaps = true
	return w.fetched(o, target)
}

// The engine needs operands on the heap, so a window keeps a set. A call that finds it in use makes its own.
type operands[T any] struct{ value, expected, result [1]T }

func (w *Window[T]) borrow() *operands[T] {
	o := w.spare
	if o == nil {
		return new(operands[T])
	}
	w.spare = nil
	return o
}

func (w *Window[T]) fetched(o *operands[T], target int) (old T) {
	w.rank.Check(w.window.Settle(target))
	old, o.result[0], w.spare = o.result[0], old, o
	return old
}

// Rput is a Put on a locked rank, with a request that completes when data may be changed.
func (w *Window[T]) Rput(data []T, target, offset int) *sim.Request {
	defer w.rank.Call("Window.Rput").Leave()
	return w.request(target, func() error { return w.engine().Put(w.buffer(data), w.at(target, offset, len(data))) })
}

// Rget is a Get on a locked rank, with a request that completes when result is filled.
func (w *Window[T]) Rget(result []T, target, offset int) *sim.Request {
	defer w.rank.Call("Window.Rget").Leave()
	return w.request(target, func() error { return w.engine().Get(w.buffer(result), w.at(target, offset, len(result))) })
}

// Raccumulate is to Accumulate as Rput is to Put.
func (w *Window[T]) Raccumulate(data []T, target, offset int, op sim.Op) *sim.Request {
	defer w.rank.Call("Window.Raccumulate").Leave()
	return w.request(target, func() error {
		return w.engine().Accumulate(w.buffer(data), w.at(target, offset, len(data)), w.operation(op))
	})
}

// RgetAccumulate is to GetAccumulate as Rget is to Get.
func (w *Window[T]) RgetAccumulate(data, result []T, target, offset int, op sim.Op) *sim.Request {
	defer w.rank.Call("Window.RgetAccumulate").Leave()
	return w.request(target, func() error {
		return w.engine().GetAccumulate(w.buffer(data), w.buffer(result), w.at(target, offset, len(result)), w.operation(op))
	})
}

func (h *handle) request(target int, issue func() error) *sim.Request {
	request, err := h.engine().Requested(target, issue)
	return (*sim.Request)(h.rank.Started(request, err, 0))
}
