//go:build mpi

package libmpi

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A PE is a processing element, whose heap is windows.
type PE struct {
	World, Shared *Team
	Default       *Context

	ep *Endpoint
	heap
	turns symmetric.Turns
	held  map[unsafe.Pointer]bool // locks
}

func StartPE(c *Comm, heapLimit int) (*PE, error) {
	if c.inter {
		return nil, fault.New(fault.Comm, "PEs cannot be made of an intercommunicator")
	}
	limits, err := c.gather(heapLimit)
	if err != nil {
		return nil, err
	}
	p := &PE{ep: c.ep, heap: heap{limit: slices.Min(limits)}, held: map[unsafe.Pointer]bool{}}
	p.World = p.newTeam(c.Dup(), c.rank)
	p.Shared = p.newTeam(c.SplitShared(true, 0), c.rank)
	p.Default = p.World.NewContext()
	return p, nil
}

// Finalize leaves the waiting for the others to Endpoint.Close.
func (p *PE) Finalize() error { return p.Default.Quiet() }

func (p *PE) Strided(base unsafe.Pointer, stride, count int, t *datatype.Type) (datatype.Buffer, error) {
	spaced, err := datatype.Resized(t, 0, stride*t.Size())
	return datatype.Buffer{Base: base, Count: count, Type: spaced}, err
}

// Prepare is for a kernel's thread, which cannot exist.
func (p *PE) Prepare(*symmetric.Watch) error { return nil }

func (p *PE) Test(w *symmetric.Watch) (bool, error) {
	if err := w.Check(); err != nil {
		return false, err
	}
	if w.Elements.Count > 0 {
		a, _, err := p.find(w.Elements)
		if err != nil {
			return false, err
		}
		a.Sync()
	}
	return w.Look(&p.turns, load), nil
}

func load(address unsafe.Pointer, size int) uint64 {
	if size == 4 {
		return uint64(atomic.LoadUint32((*uint32)(address)))
	}
	return atomic.LoadUint64((*uint64)(address))
}

func (p *PE) Wait(w *symmetric.Watch) error {
	for {
		if done, err := p.Test(w); done || err != nil {
			return err
		}
		p.ep.pause()
	}
}

// A lock is two counters on PE 0: the next ticket to be drawn, and the one that holds the lock.
const nextTicket, servedTicket = 0, 4

func ticket(lock unsafe.Pointer, which int, op *reduce.Op) symmetric.Atomic {
	return symmetric.Atomic{Target: unsafe.Add(lock, which), Type: datatype.Uint32, Op: op, Value: 1}
}

func (p *PE) fetchTicket(a symmetric.Atomic) uint64 {
	number, err := p.Default.Fetch(a)
	p.ep.must(err)
	return number
}

func (p *PE) Lock(lock unsafe.Pointer) error {
	if p.held[lock] {
		return fault.New(fault.Arg, "PE %d asks for a lock that it already holds or waits for", p.World.Me())
	}
	p.held[lock] = true
	for own := p.fetchTicket(ticket(lock, nextTicket, reduce.Sum)); p.fetchTicket(ticket(lock, servedTicket, reduce.NoOp)) != own; {
		p.ep.pause()
	}
	return nil
}

func (p *PE) TryLock(lock unsafe.Pointer) (bool, error) {
	draw := ticket(lock, nextTicket, nil)
	draw.Compare = p.fetchTicket(ticket(lock, servedTicket, reduce.NoOp))
	draw.Value = draw.Compare + 1
	if p.fetchTicket(draw) != draw.Compare {
		return false, nil
	}
	p.held[lock] = true
	return true, nil
}

func (p *PE) Unlock(lock unsafe.Pointer) error {
	if !p.held[lock] {
		return fault.New(fault.Arg, "PE %d releases a lock that it does not hold", p.World.Me())
	}
	delete(p.held, lock)
	if err := p.Default.Quiet(); err != nil {
		return err
	}
	p.fetchTicket(ticket(lock, servedTicket, reduce.Sum))
	return nil
}
