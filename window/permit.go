package window

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/sim"
)

// shortcuts remember what the engine has just allowed, so that an operation like the last is a plain
// copy. Anything else, and so every error, goes through the engine.
type shortcuts[T any] struct {
	permits permits[T]
	op      sim.Op
	fold    *reduce.Op // the engine's form of op; nil until there is one
	adds    bool       // op is the sum of integers of 8 bytes
	swaps   bool       // T suits CompareAndSwap
}

// A permit also has its memory as a slice. An unused one has no Atomics.
type permit[T any] struct {
	rma.Permit
	memory []T
}

// permits go by rank, modulo their number.
type permits[T any] [4]permit[T]

func (p *permits[T]) Withdraw() { clear(p[:]) }

const pollsPerPause = 256

func (s *shortcuts[T]) entry(target int) *permit[T] {
	return &s.permits[uint(target)%uint(len(s.permits))]
}

// direct gives a target that needs no call, or nil.
func (w *Window[T]) direct(target int) *permit[T] {
	if !w.rank.Unwatched() {
		return nil
	}
	if d := w.entry(target); d.Rank == target && d.Atomics != nil {
		return d
	}
	return nil
}

func (d *permit[T]) holds(offset, count int) bool {
	return d != nil && offset >= 0 && count <= len(d.memory)-offset
}

// polled follows the shortcut of a call that a program may repeat until another rank acts.
func (h *handle) polled(call string) {
	if h.polls++; h.polls%pollsPerPause == 0 {
		h.pause(call)
	}
}

func (h *handle) pause(call string) {
	defer h.rank.QuickCall(call).Leave()
	h.rank.Poll(func() bool { return false })
}

func (s *shortcuts[T]) knows(op sim.Op) bool { return s.fold != nil && op == s.op }

// learn follows an operation in which the engine has checked op.
func (w *Window[T]) learn(op sim.Op, fold *reduce.Op) {
	kind := w.element.Kind()
	w.op, w.fold = op, fold
	w.adds = fold == reduce.Sum && w.element.Size() == 8 && (kind == datatype.Signed || kind == datatype.Unsigned)
}

// issued follows an operation, whose error it takes.
func (w *Window[T]) issued(target int, err error) {
	w.rank.Check(err)
	if !w.rank.Unwatched() {
		return
	}
	if d, open := w.window.Permit(target); open {
		*w.entry(target) = permit[T]{d, unsafe.Slice((*T)(d.Base), d.Size/d.Unit)}
	}
}

func bytesOf[T any](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(data[0])))
}
