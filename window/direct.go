package window

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/shm"
	"github.com/simrun-hpc/simrun/sim"
)

// shortcuts remember what the engine has just allowed, so that an operation like the last is a plain
// copy. Anything else, and so every error, goes through the engine.
type shortcuts[T any] struct {
	targets [4]directTarget[T] // by rank, modulo their number
	op      sim.Op
	fold    *reduce.Op // the engine's form of op; nil until there is one
	adds    bool       // op is the sum of integers of 8 bytes
	swaps   bool       // T suits CompareAndSwap
}

type directTarget[T any] struct {
	rank    int
	memory  []T
	atomics *shm.Mutex // nil if the entry is unused
	passive bool
}

const pollsPerPause = 256

func (s *shortcuts[T]) entry(target int) *directTarget[T] {
	return &s.targets[uint(target)%uint(len(s.targets))]
}

// direct gives a target that needs no call, or nil.
func (w *Window[T]) direct(target int) *directTarget[T] {
	if !w.rank.Unwatched() {
		return nil
	}
	if d := w.entry(target); d.rank == target && d.atomics != nil {
		return d
	}
	return nil
}

func (d *directTarget[T]) holds(offset, count int) bool {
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
	if d, open := w.window.Direct(target); open {
		*w.entry(target) = directTarget[T]{target, unsafe.Slice((*T)(d.Base), d.Size/d.Unit), d.Atomics, d.Passive}
	}
}

func bytesOf[T any](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(data[0])))
}
