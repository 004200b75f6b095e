package gpu

import (
	"encoding/binary"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// Puts, gets and atomics. In a kernel each call also says what it was to the thread's loop: an effect,
// a read that the thread may be spinning on, or a wait.

func buffer(base unsafe.Pointer, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: base, Count: count, Type: t}
}

// like is a buffer of the same size elsewhere.
func like(b datatype.Buffer, base unsafe.Pointer) datatype.Buffer {
	return buffer(base, b.Count, b.Type)
}

func (c *call) reply(with command) {
	if c.thread != nil {
		c.thread.reply = with
	}
}

func (c *call) effect(err error) uint64 {
	c.check(err)
	c.reply(commandEffect)
	return 0
}

// ordered gives way like __threadfence, which a loop over a plain flag needs.
func (c *call) ordered(err error) uint64 {
	c.check(err)
	c.reply(commandYield)
	return 0
}

// read notes a value that was seen at an address on a PE. If it is no longer there, the call has changed it.
func (c *call) read(ctx *symmetric.Context, address unsafe.Pointer, pe, bytes int, value uint64) uint64 {
	if t := c.thread; t != nil {
		remote := c.self.Reach(address, ctx.Team.Translate(pe, c.self.World))
		if t.reply = commandEffect; device.Peek(remote, bytes) == value {
			t.reply = commandYield
			t.runner.kernel.Read(remote, bytes, value)
		}
	}
	return value
}

// park has the thread make its call again once the condition is done.
func (c *call) park(until job.Condition) {
	c.thread.block.Wait(c.thread.number, c.Call, until)
	c.thread.reply = commandPark
}

// localMode finishes at once with a kernel's stack or shared memory, which the next block reuses.
func (c *call) localMode(local unsafe.Pointer, mode symmetric.Mode) symmetric.Mode {
	if c.thread == nil || mode == symmetric.Blocking {
		return mode
	}
	if _, lasts := c.gpu.Find(local); lasts {
		return mode
	}
	return symmetric.Blocking
}

func (c *call) put(ctx *symmetric.Context, dest datatype.Buffer, source unsafe.Pointer, pe int, mode symmetric.Mode) uint64 {
	if c.staysHome(dest.Base, dest.Size(), pe) {
		datatype.Copy(dest, like(dest, source))
		return c.effect(nil)
	}
	c.reach(ctx, pe, func(uint) error { return ctx.Put(dest, like(dest, source), pe, c.localMode(source, mode)) }, target{dest.Base, dest.Size()})
	return c.effect(nil)
}

func (c *call) get(ctx *symmetric.Context, dest datatype.Buffer, source unsafe.Pointer, pe int, mode symmetric.Mode) uint64 {
	if c.staysHome(source, dest.Size(), pe) {
		datatype.Copy(dest, like(dest, source))
		return c.effect(nil)
	}
	c.reach(ctx, pe, func(uint) error { return ctx.Get(dest, like(dest, source), pe, c.localMode(dest.Base, mode)) }, target{source, dest.Size()})
	c.effect(nil)
	if bytes := dest.Size(); c.thread != nil && mode == symmetric.Blocking && bytes > 0 && bytes <= 8 {
		c.read(ctx, source, pe, bytes, device.Peek(dest.Base, bytes))
	}
	return 0
}

func (c *call) putValue(ctx *symmetric.Context, dest unsafe.Pointer, t *datatype.Type, value uint64, pe int) uint64 {
	if c.staysHome(dest, t.Size(), pe) {
		copy(unsafe.Slice((*byte)(dest), t.Size()), binary.LittleEndian.AppendUint64(nil, value))
		return c.effect(nil)
	}
	c.reach(ctx, pe, func(uint) error { return ctx.PutValue(dest, t, value, pe) }, target{dest, t.Size()})
	return c.effect(nil)
}

func (c *call) getValue(ctx *symmetric.Context, source unsafe.Pointer, t *datatype.Type, pe int) uint64 {
	if c.staysHome(source, t.Size(), pe) {
		return c.effect(nil) + device.Peek(source, t.Size())
	}
	var value uint64
	c.reach(ctx, pe, func(uint) (err error) {
		value, err = ctx.GetValue(source, t, pe)
		return err
	}, target{source, t.Size()})
	return c.read(ctx, source, pe, t.Size(), value)
}

func (c *call) signal(address unsafe.Pointer, value uint64, operation int) symmetric.Signal {
	if operation != signalSet && operation != signalAdd {
		c.fail(fault.New(fault.Arg, "%d is not a signal operation", operation))
	}
	return symmetric.Signal{Address: address, Value: value, Add: operation == signalAdd}
}

func (c *call) putSignal(ctx *symmetric.Context, dest datatype.Buffer, source unsafe.Pointer, signal symmetric.Signal, pe int, mode symmetric.Mode) uint64 {
	const onlyData = 1
	c.reach(ctx, pe, func(lost uint) error {
		if lost == onlyData {
			return ctx.Put(dest, like(dest, source), pe, symmetric.Blocking)
		}
		return ctx.PutSignal(dest, like(dest, source), signal, pe, c.localMode(source, mode))
	}, target{dest.Base, dest.Size()}, target{signal.Address, datatype.Uint64.Size()})
	return c.effect(nil)
}

func (c *call) fetchSignal(address unsafe.Pointer) uint64 {
	p := c.pe()
	value, err := p.Read(address, datatype.Uint64)
	c.check(err)
	return c.read(p.Default, address, p.Me(), datatype.Uint64.Size(), value)
}

func atomic(target unsafe.Pointer, t *datatype.Type, pe int, op *reduce.Op, value uint64) symmetric.Atomic {
	return symmetric.Atomic{Target: target, Type: t, PE: pe, Op: op, Value: value}
}

func compareSwap(target unsafe.Pointer, t *datatype.Type, pe int, expected, value uint64) symmetric.Atomic {
	return symmetric.Atomic{Target: target, Type: t, PE: pe, Compare: expected, Value: value}
}

func (c *call) update(ctx *symmetric.Context, a symmetric.Atomic) uint64 {
	c.reach(ctx, a.PE, func(uint) error { return ctx.Update(a) }, target{a.Target, a.Type.Size()})
	return c.effect(nil)
}

func (c *call) fetch(ctx *symmetric.Context, a symmetric.Atomic) uint64 {
	var old uint64
	c.reach(ctx, a.PE, func(uint) (err error) {
		old, err = ctx.Fetch(a)
		return err
	}, target{a.Target, a.Type.Size()})
	return c.read(ctx, a.Target, a.PE, a.Type.Size(), old)
}
