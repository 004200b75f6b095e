package sim

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// A side is what a rank sends or receives in a collective: one slice of equal blocks, or a slice for each peer.
type side[T any] struct {
	whole   []T
	parts   [][]T
	varying bool
}

func equal[T any](whole []T) side[T]     { return side[T]{whole: whole} }
func varying[T any](parts [][]T) side[T] { return side[T]{parts: parts, varying: true} }

// blocks checks that the side has count blocks.
func (s side[T]) blocks(c *Comm, name string, count int) (blocks comm.Blocks) {
	element := goface.TypeOf[T](c.owner())
	switch {
	case count == comm.NoPart:
	case s.varying && len(s.parts) != count:
		c.owner().Fail(fault.New(fault.Count, "%s has %d parts, but needs one for each of %d ranks", name, len(s.parts), count))
	case s.varying:
		blocks.List = make([]datatype.Buffer, count)
		for i, part := range s.parts {
			blocks.List[i] = datatype.Slice(part, element)
		}
	case count == 0:
	case len(s.whole)%count != 0:
		c.owner().Fail(fault.New(fault.Count, "%s has %d elements, which do not divide among %d ranks", name, len(s.whole), count))
	default:
		blocks.First = datatype.Slice(s.whole[:len(s.whole)/count], element)
	}
	return blocks
}

// own is the block that a rank exchanges with itself, out of count.
func (s side[T]) own(rank, count int) []T {
	if s.varying {
		return s.parts[rank]
	}
	size := len(s.whole) / count
	return s.whole[min(rank, count-1)*size:][:size]
}

func same[E any](a, b []E) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// exchange gives the engine's arguments for a collective.
func exchange[T any](c *Comm, kind comm.Kind, send, recv side[T], root int) comm.Collective {
	role, err := c.engine().Role(kind, root)
	c.owner().Check(err)
	call := comm.Collective{
		Kind: kind, Root: root,
		Send: send.blocks(c, "send", role.Sends), Recv: recv.blocks(c, "recv", role.Receives),
	}
	switch {
	case kind == comm.Alltoallv:
		call.InPlace = same(send.parts, recv.parts)
	case kind == comm.ReduceScatterBlock, kind >= comm.NeighborAllgather, c.engine().IsInter(): // never in place
	case role.Sends > 0 && role.Receives > 0:
		call.InPlace = same(send.own(c.Rank(), role.Sends), recv.own(c.Rank(), role.Receives))
	}
	return call
}

func reduction[T any](c *Comm, kind comm.Kind, send, recv []T, op Op, root int) comm.Collective {
	call := exchange(c, kind, equal(send), equal(recv), root)
	call.Op = goface.OpFor[T](c.owner(), goface.Op(op))
	return call
}

func (c *Comm) do(call comm.Collective) { c.owner().Check(c.engine().Run(&call)) }

func (c *Comm) start(call comm.Collective) *Request { return c.started(c.engine().Start(call)) }
