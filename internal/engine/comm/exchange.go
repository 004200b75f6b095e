package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

func (x *exchange) copyOwn(c *Comm) {
	if !x.InPlace && !x.Kind.has(reduces) {
		sent, received := x.ownBlocks(c)
		datatype.Copy(received, sent)
	}
}

func (x *exchange) finish(a *participant) {
	if x.Kind.has(reduces) && !x.rootFolds(a.comm) {
		split := a.comm.record.split
		x.fold(a, 0, split)
		x.fold(a, split, len(a.slots))
		a.record.plan, a.record.result = x.plan, int64(x.odd)
	}
}

func (x *exchange) read(a *participant) error {
	c, mine := a.comm, 0
	if x.Kind.has(sendsEach) {
		mine = c.rank
	}
	if a.record.otherOp.Load() != 0 {
		return a.operationMismatch()
	}
	if x.Kind.has(reduces) && (a.until == everybody || x.role.Receives != NoPart) && a.isComplete() {
		x.followPlan(a)
	}
	switch {
	case x.role.Receives == NoPart:
		return nil
	case a.sparse && a.record.done.Load() == 0 && (x.Kind.has(reduces) || len(a.sources) == 0 && x.Kind.has(fromRoot)):
		return x.readEarly(a)
	case x.Kind.has(reduces):
		return x.readReduction(a)
	case x.Kind.has(neighbors):
		return x.readNeighbors(a)
	case x.Kind.has(fromRoot):
		if a.compareWithRoot(x.root); x.keepsOwn {
			return nil
		}
		return a.unpack(x.Recv.First, x.root, mine)
	}
	var first error
	for peer := range c.peers {
		if !a.leftWithout(c.peersAt+peer) && (peer != c.rank || !x.keepsOwn) {
			first = graver(first, a.unpack(x.Recv.block(peer), c.peersAt+peer, mine))
		}
	}
	if x.leavesBlocks {
		a.awaitReaders()
	}
	return first
}

// graver is the first of two errors, unless only that could be forgiven.
func graver(first, second error) error {
	if first == nil || second != nil && fault.Of(second).Survivor < fault.Of(first).Survivor {
		return second
	}
	return first
}

func (x *exchange) readNeighbors(a *participant) (first error) {
	c := a.comm
	sources, _ := c.neighbors().Neighbors(c.rank)
	_, grid := c.Topology.(*topology.Cart)
	var searchFrom map[int]int
	if !grid {
		searchFrom = make(map[int]int, len(sources))
	}
	for i, source := range sources {
		if source == ProcNull || a.leftWithout(source) {
			continue
		}
		// On a grid, what comes from the left was sent to the right, even if both are one rank.
		// In a graph, parallel edges pair up in order.
		index := i ^ 1
		if !grid {
			entries := a.entries(source)
			for index = searchFrom[source]; index < len(entries) && entries[index].to != c.rank; {
				index++
			}
			if index == len(entries) {
				return fault.New(fault.Topology, "%s is a source of %s, but does not have it as a destination", c.PeerName(source), c.PeerName(c.rank))
			}
			searchFrom[source] = index + 1
		}
		first = graver(first, a.unpack(x.Recv.block(i), source, index))
	}
	return first
}

// unpack receives one block of a member, which in a collective must be exactly what is expected.
func (a *participant) unpack(dst datatype.Buffer, member, index int) error {
	block, room := a.block(member, index), dst.Size()
	a.announceCollected(member, block.size)
	if block.address != 0 {
		if err := a.readInPlace(dst, member, block); err != nil {
			return err
		}
	} else if data := a.data(member)[block.start:][:min(block.size, room)]; a.slots[member].size <= chunkSize {
		dst.Unpack(data)
	} else {
		for done := 0; done < len(data); done += chunkSize {
			end := min(done+chunkSize, len(data))
			a.awaitData(member, block.start+end)
			dst.UnpackAt(data[done:end], done)
		}
	}
	if block.size != room {
		return a.sizeMismatch(member, block.size, room).SurvivedBy(a.exchange.survivorOf(block.size, room), "size-mismatch")
	}
	if room > 0 && !block.signature.Matches(dst.Type.Signature(room)) {
		a.typeMismatch(member, block.signature, dst.Signature())
	}
	return nil
}

// survivorOf is the library, if any, that takes a block of the wrong size. They move blocks as messages,
// which may be shorter than their receives, but they send no empty ones.
func (x *exchange) survivorOf(sent, expected int) fault.Library {
	switch {
	case sent == 0 || expected == 0 || sent > expected && x.Kind != Allgather:
		return 0
	case x.Kind == Bcast:
		return fault.OpenMPI
	default:
		return fault.MPICH
	}
}

func (a *participant) announceCollected(member, bytes int) {
	if collected := a.comm.ep.Rank.On.Collected; collected.Heard() {
		collected(job.Message{Peer: a.comm.members[member], Bytes: bytes, Site: a.request.site})
	}
}
