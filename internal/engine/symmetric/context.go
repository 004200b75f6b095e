package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Context is a stream of operations that is ordered and completed apart from the others.
// Its operations number PEs as its team does.
type Context struct {
	Team *Team

	pe        *PE
	queue     *transfer.Queue
	words     operands // of the blocking operation in progress
	aimedAt   uintptr  // by the latest operation
	destroyed bool
	index     int // in the PE's contexts
}

type operands struct{ value, compare, old uint64 }

// NewContext is local.
func (t *Team) NewContext() *Context {
	c := &Context{Team: t, pe: t.pe, index: len(t.pe.contexts)}
	c.queue = transfer.NewQueue(t.pe.Rank, func() string { return c.pe.nameOf(c.pe.objectAt(c.aimedAt)) })
	t.pe.contexts = append(t.pe.contexts, c)
	return c
}

// Destroy completes the context's operations, and ends it.
func (c *Context) Destroy() error {
	if c == c.pe.Default {
		return c.pe.misuse(fault.Arg, "destroys the default context")
	}
	err := c.Quiet()
	if all := c.pe.contexts; !c.destroyed {
		last := all[len(all)-1]
		all[c.index], last.index = last, c.index
		c.pe.contexts, c.destroyed = all[:len(all)-1], true
	}
	return err
}

// Check refuses a context that has been destroyed.
func (c *Context) Check() error {
	if c.destroyed {
		return c.pe.misuse(fault.Arg, "uses a context that was destroyed, by itself or with its team")
	}
	return nil
}

// Fence makes what was issued reach each PE before what follows. It completes nothing.
func (c *Context) Fence() error {
	c.queue.Fence()
	return c.Check()
}

// Quiet completes all that was issued.
func (c *Context) Quiet() error {
	if c.destroyed {
		return c.Check()
	}
	err := c.queue.Complete(transfer.All)
	c.pe.drain.Add(1) // the processor, too, must finish its stores
	return err
}

// aim checks the remote side of an operation and fills it in. An empty one needs no valid address.
func (c *Context) aim(op *transfer.Op, remote datatype.Buffer, pe int, use access) (err error) {
	p := c.pe
	if c.destroyed {
		return c.Check()
	}
	if !c.Team.has(pe) {
		return c.Team.noSuchPE("names", pe)
	}
	if remote.Count == 0 {
		return nil
	}
	var o *object
	if op.Kind >= transfer.Update {
		o, err = p.checkWords(remote, use)
	} else {
		o, err = p.check(remote, use)
	}
	if err != nil {
		return err
	}
	op.Place, op.Displacement = p.place(o, c.Team.worldNumber(pe)), int(offsetIn(o, remote.Base))
	op.Count, op.Type, c.aimedAt = remote.Count, remote.Type, o.start
	return nil
}

// Strided describes count elements that lie stride elements apart.
func (p *PE) Strided(base unsafe.Pointer, stride, count int, t *datatype.Type) (datatype.Buffer, error) {
	if stride == 1 || count == 0 {
		return datatype.Buffer{Base: base, Count: count, Type: t}, nil
	}
	if stride < 1 && count > 1 {
		p.Rank.Survivable("stride", func() error {
			return p.misuse(fault.Arg, "passes a stride of %d", stride).Advise("Strides must be at least 1.")
		})
	}
	if count < 0 || !t.Fits(max(stride, -stride)) {
		return datatype.Buffer{}, p.misuse(fault.Count, "passes a count of %d and a stride of %d, which no memory can hold", count, stride)
	}
	spaced, err := datatype.Resized(t, 0, stride*t.Size())
	return datatype.Buffer{Base: base, Count: count, Type: spaced}, err
}

// A Mode says when an operation's local buffers are the program's again.
type Mode bool

// The modes.
const (
	Blocking    Mode = true  // when the call returns
	Nonblocking Mode = false // after the next Quiet
)

// Put copies source to dest on a PE. Both hold the same amount of data.
func (c *Context) Put(dest, source datatype.Buffer, pe int, mode Mode) error {
	op := transfer.Op{Kind: transfer.Put, Origin: source, Blocking: bool(mode)}
	if err := c.aim(&op, dest, pe, asDestination); err != nil || op.Count == 0 {
		return err
	}
	if isNull(source.Base) {
		return c.pe.null("source")
	}
	if raceDetector {
		shm.Release(c.pe.Reach(dest.Base, c.Team.worldNumber(pe))) // the put may set a flag
	}
	return c.queue.Issue(&op)
}

// Get copies source on a PE to dest. Both hold the same amount of data.
func (c *Context) Get(dest, source datatype.Buffer, pe int, mode Mode) error {
	op := transfer.Op{Kind: transfer.Get, Result: dest, Blocking: bool(mode)}
	if err := c.aim(&op, source, pe, asSource); err != nil || op.Count == 0 {
		return err
	}
	if isNull(dest.Base) {
		return c.pe.null("destination")
	}
	c.pe.Rank.GiveWay()
	return c.queue.Issue(&op)
}

// PutValue is Put for one element of up to 8 bytes, which is given as its bits.
func (c *Context) PutValue(dest unsafe.Pointer, t *datatype.Type, value uint64, pe int) error {
	c.words.value = value
	return c.Put(wordAt(dest, t), one(&c.words.value, t), pe, Blocking)
}

// GetValue is Get for one element of up to 8 bytes, and gives its bits.
func (c *Context) GetValue(source unsafe.Pointer, t *datatype.Type, pe int) (uint64, error) {
	op := transfer.Op{Kind: transfer.Get, Result: one(&c.words.old, t), Blocking: true}
	if err := c.aim(&op, wordAt(source, t), pe, asSource); err != nil {
		return 0, err
	}
	c.pe.Rank.GiveWay()
	c.words.old = 0
	err := c.queue.Issue(&op)
	return c.words.old, err
}

// one views the low bytes of a word as an element.
func one(word *uint64, t *datatype.Type) datatype.Buffer {
	return wordAt(unsafe.Pointer(word), t)
}
