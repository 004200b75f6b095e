package shmem

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

const ( //c:shmem_h
	signalSet = iota // = SHMEM_SIGNAL_SET
	signalAdd        // = SHMEM_SIGNAL_ADD
)

// A direction is Put or Get.
type direction func(c *symmetric.Context, dest, source datatype.Buffer, pe int, mode symmetric.Mode) error

func (c call) transfer(move direction, dest, source datatype.Buffer) (int, error) {
	context, err := c.context()
	if err != nil {
		return 0, err
	}
	return 0, move(context, dest, source, c.pe, c.mode())
}

func (c call) put() (int, error) {
	return c.transfer((*symmetric.Context).Put, c.elements(c.dest), c.elements(c.source))
}

func (c call) get() (int, error) {
	return c.transfer((*symmetric.Context).Get, c.elements(c.dest), c.elements(c.source))
}

func (c call) putValue() (int, error) {
	c.source, c.nelems = c.value, 1
	return c.put()
}

func (c call) getValue() (int, error) {
	c.dest, c.nelems = c.fetch, 1
	return c.get()
}

func (c call) strided() (dest, source datatype.Buffer, err error) {
	if dest, err = c.self.Strided(c.dest, c.dst, c.nelems, c.element()); err == nil {
		source, err = c.self.Strided(c.source, c.sst, c.nelems, c.element())
	}
	return dest, source, err
}

func (c call) transferStrided(move direction) (int, error) {
	dest, source, err := c.strided()
	if err != nil {
		return 0, err
	}
	return c.transfer(move, dest, source)
}

func (c call) putStrided() (int, error) { return c.transferStrided((*symmetric.Context).Put) }

func (c call) getStrided() (int, error) { return c.transferStrided((*symmetric.Context).Get) }

func (c call) putSignal() (int, error) {
	context, err := c.context()
	if err != nil {
		return 0, err
	}
	if c.sigOp != signalSet && c.sigOp != signalAdd {
		return 0, c.misuse("passes %d as a signal's operation, which is neither SHMEM_SIGNAL_SET nor SHMEM_SIGNAL_ADD", c.sigOp)
	}
	signal := symmetric.Signal{Address: c.sigAddr, Value: uint64(c.signal), Add: c.sigOp == signalAdd}
	return 0, context.PutSignal(c.elements(c.dest), c.elements(c.source), signal, c.pe, c.mode())
}

// atomic compares and swaps if it is given a condition, and increments if it is given no value.
func (c call) atomic() (int, error) {
	context, err := c.context()
	if err != nil {
		return 0, err
	}
	a := symmetric.Atomic{Target: c.dest, Type: c.element(), PE: c.pe, Value: 1}
	if c.value != nil {
		a.Value = c.bits(c.value)
	}
	if c.cond != nil {
		a.Compare = c.bits(c.cond)
	} else {
		a.Op = reduce.ByCode(uint32(c.op))
	}
	switch {
	case c.nonblocking != 0:
		return 0, context.FetchInto(c.fetch, a)
	case c.fetch == nil:
		return 0, context.Update(a)
	}
	old, err := context.Fetch(a)
	c.copyElement(c.fetch, unsafe.Pointer(&old))
	return 0, err
}

func (c call) fence() (int, error) {
	context, err := c.optionalContext()
	if context == nil {
		return 0, err
	}
	return 0, context.Fence()
}

func (c call) quiet() (int, error) {
	context, err := c.optionalContext()
	if context == nil {
		return 0, err
	}
	return 0, context.Quiet()
}
