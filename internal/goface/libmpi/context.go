//go:build mpi

package libmpi

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Context numbers PEs as its team does. All contexts share the heap's windows, so one's Quiet completes the others' operations too.
type Context struct {
	Team      *Team
	destroyed bool
	reads     uint
}

func (c *Context) check() error {
	if c.destroyed || c.Team.destroyed {
		return fault.New(fault.Arg, "the context was destroyed, by itself or with its team")
	}
	return nil
}

func (c *Context) Destroy() error {
	err := c.Quiet()
	c.destroyed = true
	return err
}

// Fence completes, since MPI orders puts in no other way.
func (c *Context) Fence() error { return c.Quiet() }

func (c *Context) Quiet() error {
	arenas := c.Team.pe.arenas
	if len(arenas) > 0 && !slices.ContainsFunc(arenas, func(a *arena) bool { return a.issued }) {
		arenas[0].Sync() // a loop that watches memory may need the library to progress
	}
	for _, a := range arenas {
		if a.issued {
			a.issued = a.ep.preemptible // another goroutine's Quiet must not return before this one has
			if err := a.FlushAll(false); err != nil {
				return err
			}
		}
	}
	return c.check()
}

// issue starts an operation on symmetric memory. One that blocks has its buffers back on return.
func (c *Context) issue(remote datatype.Buffer, pe int, mode symmetric.Mode, start func(*Window, rma.Target) error) error {
	a, at, err := c.Team.aim(remote, pe)
	if err = cmp.Or(c.check(), err); err != nil || a == nil {
		return err
	}
	a.issued = true
	if err := start(a.Window, at); err != nil || mode == symmetric.Nonblocking {
		return err
	}
	return a.Flush(at.Rank, true)
}

func (c *Context) Put(dest, source datatype.Buffer, pe int, mode symmetric.Mode) error {
	return c.issue(dest, pe, mode, func(w *Window, at rma.Target) error { return w.Put(source, at) })
}

func (c *Context) Get(dest, source datatype.Buffer, pe int, mode symmetric.Mode) error {
	return c.issue(source, pe, mode, func(w *Window, at rma.Target) error {
		c.giveWay(w)
		return w.Get(dest, at)
	})
}

// giveWay comes before a read, which a program may repeat until another PE acts. A library that reads the caller's own
// node directly would never serve that PE's operation meanwhile.
func (c *Context) giveWay(w *Window) {
	const period = 64
	if c.reads++; c.reads%period == 0 {
		w.Sync()
		w.ep.pause()
	}
}

// operands are kept where the library can be given their addresses.
type operands struct{ value, compare, old uint64 }

var spareOperands = sync.Pool{New: func() any { return new(operands) }}

func borrow(value, compare uint64) *operands {
	words := spareOperands.Get().(*operands)
	*words = operands{value: value, compare: compare}
	return words
}

func one[T any](element *T, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: unsafe.Pointer(element), Count: 1, Type: t}
}

func (c *Context) PutValue(dest unsafe.Pointer, t *datatype.Type, value uint64, pe int) error {
	words := borrow(value, 0)
	defer spareOperands.Put(words)
	return c.Put(one((*byte)(dest), t), one(&words.value, t), pe, symmetric.Blocking)
}

func (c *Context) GetValue(source unsafe.Pointer, t *datatype.Type, pe int) (uint64, error) {
	words := borrow(0, 0)
	defer spareOperands.Put(words)
	err := c.Get(one(&words.old, t), one((*byte)(source), t), pe, symmetric.Blocking)
	return words.old, err
}

func (c *Context) Update(a symmetric.Atomic) error {
	if a.Op == reduce.NoOp {
		_, err := c.Fetch(a)
		return err
	}
	words := borrow(a.Value, 0)
	defer spareOperands.Put(words)
	return c.issue(one((*byte)(a.Target), a.Type), a.PE, symmetric.Blocking, func(w *Window, at rma.Target) error {
		return w.Accumulate(one(&words.value, a.Type), at, a.Op)
	})
}

func (c *Context) Fetch(a symmetric.Atomic) (uint64, error) {
	words, t := borrow(a.Value, a.Compare), a.Type
	defer spareOperands.Put(words)
	if a.Op == nil && t == datatype.Float32 { // MPI compares only integers
		t = datatype.Uint32
	} else if a.Op == nil && t == datatype.Float64 {
		t = datatype.Uint64
	}
	err := c.issue(one((*byte)(a.Target), t), a.PE, symmetric.Blocking, func(w *Window, at rma.Target) error {
		if c.giveWay(w); a.Op == nil {
			return w.CompareAndSwap(one(&words.value, t), one(&words.compare, t), one(&words.old, t), at)
		}
		return w.GetAccumulate(one(&words.value, t), one(&words.old, t), at, a.Op)
	})
	return words.old, err
}

func (c *Context) FetchInto(result unsafe.Pointer, a symmetric.Atomic) error {
	return c.issue(one((*byte)(a.Target), a.Type), a.PE, symmetric.Nonblocking, func(w *Window, at rma.Target) error {
		return w.GetAccumulate(one(new(a.Value), a.Type), one((*byte)(result), a.Type), at, a.Op)
	})
}

func (c *Context) PutSignal(dest, source datatype.Buffer, signal symmetric.Signal, pe int, _ symmetric.Mode) error {
	err := c.issue(dest, pe, symmetric.Nonblocking, func(w *Window, at rma.Target) error {
		if err := w.Put(source, at); err != nil {
			return err
		}
		return w.Flush(at.Rank, false)
	})
	if err != nil {
		return err
	}
	return c.Update(signal.Atomic(pe))
}
