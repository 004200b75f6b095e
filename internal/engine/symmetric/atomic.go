package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Atomic is one atomic operation on a symmetric element of 4 or 8 bytes. Values are given as their bits.
type Atomic struct {
	Target unsafe.Pointer
	Type   *datatype.Type
	PE     int
	// Op is Sum, Band, Bor, Bxor, Replace or NoOp. Without one, Value is stored if the target equals Compare.
	Op             *reduce.Op
	Value, Compare uint64
}

func (c *Context) aimAtomic(op *transfer.Op, a *Atomic, words *operands, use access) error {
	op.Kind, op.Reduce, op.Unordered = transfer.Update, a.Op, true
	switch a.Op {
	case nil:
		op.Kind, op.Origin, op.Compare = transfer.CompareSwap, one(&words.value, a.Type), one(&words.compare, a.Type)
	case reduce.NoOp:
		use = asSource
	default:
		op.Origin = one(&words.value, a.Type)
	}
	*words = operands{value: a.Value, compare: a.Compare}
	return c.aim(op, wordAt(a.Target, a.Type), a.PE, use)
}

// Update issues an atomic operation that fetches nothing.
func (c *Context) Update(a Atomic) error {
	op := transfer.Op{Blocking: true}
	if err := c.aimAtomic(&op, &a, &c.words, asTarget); err != nil {
		return err
	}
	return c.queue.Issue(&op)
}

// Fetch does an atomic operation, and gives the bits of the old value.
func (c *Context) Fetch(a Atomic) (uint64, error) {
	c.pe.Rank.GiveWay()
	op := transfer.Op{Result: one(&c.words.old, a.Type), Blocking: true}
	if err := c.aimAtomic(&op, &a, &c.words, asTarget); err != nil {
		return 0, err
	}
	err := c.queue.Issue(&op)
	return c.words.old, err
}

// FetchInto issues an atomic operation whose old value is at result after the next Quiet.
func (c *Context) FetchInto(result unsafe.Pointer, a Atomic) error {
	if isNull(result) {
		return c.pe.null("place for the old value")
	}
	c.pe.Rank.GiveWay()
	op, words := transfer.Op{Result: wordAt(result, a.Type)}, &c.words
	if c.pe.Rank.Job.Strict() {
		words = new(operands) // the queue keeps them
	}
	if err := c.aimAtomic(&op, &a, words, asTarget); err != nil {
		return err
	}
	return c.queue.Issue(&op)
}

// A Signal is the word that a put changes once its data has arrived.
type Signal struct {
	Address unsafe.Pointer
	Value   uint64
	Add     bool // otherwise the word is set
}

// Atomic is the operation that gives the signal on a PE.
func (s Signal) Atomic(pe int) Atomic {
	a := Atomic{Target: s.Address, Type: datatype.Uint64, PE: pe, Op: reduce.Replace, Value: s.Value}
	if s.Add {
		a.Op = reduce.Sum
	}
	return a
}

// PutSignal is Put followed by a signal. The signal says nothing of any other operation.
func (c *Context) PutSignal(dest, source datatype.Buffer, signal Signal, pe int, mode Mode) error {
	a, op := signal.Atomic(pe), transfer.Op{Blocking: true}
	if err := c.aimAtomic(&op, &a, &c.words, asSignal); err != nil {
		return err
	}
	if dest.Count > 0 && dest.Type.Fits(dest.Count) && datatype.Overlap(dest, wordAt(signal.Address, a.Type)) {
		return c.pe.misuse(fault.Buffer, "passes a signal that lies inside the destination of its put")
	}
	if err := c.queue.Lead(func() error { return c.Put(dest, source, pe, mode) }); err != nil {
		return err
	}
	c.aimedAt = uintptr(signal.Address)
	return c.queue.Issue(&op)
}
