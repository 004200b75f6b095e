package gpu

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/ccl"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A group is the calls that a thread has made since ncclGroupStart. A call outside one is a group of its own.
type group struct {
	depth   int
	waits   []func()
	batches []*batch
}

// A batch is a group's operations on one device, which start together once all their streams have come to them.
type batch struct {
	operations    []*ccl.Operation
	communicators []*communicator
	streams       []*device.Stream
}

func (c *call) startGroup() status {
	c.host().group.depth++
	return success
}

func (c *call) endGroup() status {
	g := &c.host().group
	if g.depth == 0 {
		return c.refuse(invalidUsage, fault.New(fault.Other, "%s is called with no group open", c.Name))
	}
	g.depth--
	return c.settle(g)
}

func (c *call) atGroupEnd(wait func()) status {
	g := &c.host().group
	g.waits = append(g.waits, wait)
	return c.settle(g)
}

func (c *call) settle(g *group) status {
	if g.depth > 0 {
		return success
	}
	closed := *g
	*g = group{}
	for _, wait := range closed.waits {
		wait()
	}
	for _, b := range closed.batches {
		b.enqueue()
	}
	return success
}

func signature(kind ccl.Kind, count int, element ccl.Element, operator ccl.Operator, peer int) ccl.Signature {
	return ccl.Signature{Kind: kind, Count: count, Element: element, Operator: operator, Peer: peer}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (c *call) communicate(h, stream handle, from, to unsafe.Pointer, what ccl.Signature) status {
	return c.onCommunicator(h, func(m *communicator) status {
		o := &ccl.Operation{Signature: what, Member: m.Member, From: from, To: to, Name: c.Name, PC: c.PC, Site: c.rank.Site()}
		if sum := m.scaledSums[what.Operator]; sum.factor != nil && sum.element == what.Element {
			o.Operator, o.Factor = ccl.Sum, sum.factor
		}
		if err := o.Check(); err != nil {
			return c.refuse(invalidArgument, err)
		}
		c.checkRoom("source", o.Source())
		c.checkRoom("destination", o.Destination())
		s, _ := c.streamOn(m.ordinal, stream)
		if s == nil {
			return c.refuse(runtimeFailed, fault.New(fault.Arg, "%s is passed a stream that is not valid, or was destroyed", c.Name))
		}
		if what.Count == 0 && what.Kind != ccl.Send && what.Kind != ccl.Receive { // the real library does nothing either
			return success
		}
		g := &c.host().group
		i := slices.IndexFunc(g.batches, func(b *batch) bool { return b.communicators[0].ordinal == m.ordinal })
		if i < 0 {
			i, g.batches = len(g.batches), append(g.batches, new(batch))
		}
		b := g.batches[i]
		b.operations, b.communicators, b.streams = append(b.operations, o), appendNew(b.communicators, m), appendNew(b.streams, s)
		return c.settle(g)
	})
}

func (c *call) checkRoom(role string, b datatype.Buffer) {
	if a, known := c.gpu.Find(b.Base); known && a.Kind != device.Registered && b.Count > a.Room(b.Base) {
		c.fail(fault.New(fault.Buffer, "the %s of %s reaches %s past an allocation of %s", role, c.Name,
			finding.Count(b.Count-a.Room(b.Base), "byte"), finding.Count(a.Bytes, "byte")).
			With(c.rank.Job.Side(c.rank.ID, a.Site, "allocated it")).Advise("A count is in elements, and for a gather or a scatter it is one rank's share."))
	}
}

func (b *batch) enqueue() {
	first, others := b.streams[0], b.streams[1:]
	call := device.Call{Name: b.operations[0].Name, PC: b.operations[0].PC}
	var earlier []device.Mark
	for _, m := range b.communicators {
		earlier = append(earlier, m.last)
	}
	for _, s := range others {
		first.Await(call, s.Record(call))
	}
	first.Enqueue(call, b.run, earlier...)
	for _, s := range others {
		s.Await(call, first.Record(call))
	}
	for _, m := range b.communicators {
		if !first.Capturing() {
			m.last = first.End()
		}
	}
}

func (b *batch) run() {
	var pending []ccl.Pending
	for _, o := range b.operations {
		pending = append(pending, o.Begin())
	}
	ccl.Finish(pending)
}
