package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
	"github.com/simrun-hpc/simrun/topology"
)

// varyingBlocks marks a slot whose data begins with a table of blocks.
const varyingBlocks = -1

type blockEntry struct {
	start, size int
	signature   datatype.Signature
	to          int // the neighbour that it is for
}

// deposit packs what the member sends into its slot.
func (x *exchange) deposit(a *participant) {
	own, count := a.own(), x.role.Sends
	if x.Send.List == nil && !x.Kind.has(neighbors) {
		all := x.Send.First
		own.blockSize, own.signature = all.Size(), all.Signature()
		if all.Count *= count; x.round == nil {
			all.Pack(a.reserve(all.Size()))
		} else {
			all.PackAt(a.reserve(x.round.size), x.round.from)
		}
		return
	}
	var destinations []int
	if x.Kind.has(neighbors) {
		_, destinations = a.comm.Topology.Neighbors(a.comm.rank)
	}
	entries := make([]blockEntry, max(count, len(destinations)))
	size := shm.SizeOf[blockEntry](len(entries))
	for i := range count {
		block := x.Send.block(i)
		entries[i] = blockEntry{start: size, size: block.Size(), signature: block.Signature()}
		size += block.Size()
	}
	for i, destination := range destinations {
		entries[i] = entries[min(i, count-1)] // a gather sends its one block to all
		entries[i].to = destination
	}
	own.blockSize = varyingBlocks
	data := a.reserve(size)
	copy(data, bytesOf(entries))
	for i := range count {
		x.Send.block(i).Pack(data[entries[i].start:][:entries[i].size])
	}
}

// entries views the table of a slot with varying blocks. It ends where the first block starts.
func (a *participant) entries(member int) []blockEntry {
	data := a.data(member)
	if len(data) == 0 {
		return nil
	}
	first := (*blockEntry)(unsafe.Pointer(&data[0]))
	return unsafe.Slice(first, first.start/shm.SizeOf[blockEntry](1))
}

func (a *participant) block(member, index int) ([]byte, datatype.Signature) {
	s := &a.slots[member]
	if s.blockSize != varyingBlocks {
		return a.data(member)[index*s.blockSize:][:s.blockSize], s.signature
	}
	entry := a.entries(member)[index]
	return a.data(member)[entry.start:][:entry.size], entry.signature
}

func (x *exchange) finish(a *participant) {
	if x.Kind.has(reduces) && !x.rootFolds(a.comm) {
		split := a.comm.record.split
		x.fold(a, 0, split)
		x.fold(a, split, len(a.slots))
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
	if x.Kind.has(reduces) && (a.until == everybody || x.role.Receives != NoPart) && a.record.done.Load() != 0 && !c.IsInter() {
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
		a.compare(x.root)
		return a.unpack(x.Recv.First, x.root, mine)
	}
	var first error
	for peer := range c.peers {
		if !a.leftWithout(c.peersAt + peer) {
			first = graver(first, a.unpack(x.Recv.block(peer), c.peersAt+peer, mine))
		}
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
	sources, _ := c.Topology.Neighbors(c.rank)
	searchFrom := make(map[int]int, len(sources))
	for i, source := range sources {
		if source == ProcNull || a.leftWithout(source) {
			continue
		}
		// On a grid, what comes from the left was sent to the right, even if both are one rank.
		// In a graph, parallel edges pair up in order.
		index := i ^ 1
		if _, grid := c.Topology.(*topology.Cart); !grid {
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
	data, signature := a.block(member, index)
	a.announceCollected(member, len(data))
	dst.Unpack(data[:min(len(data), dst.Size())])
	if len(data) != dst.Size() {
		return a.sizeMismatch(member, len(data), dst.Size()).SurvivedBy(a.exchange.survivorOf(len(data), dst.Size()), "size-mismatch")
	}
	if len(data) > 0 && !signature.Matches(dst.Signature()) {
		a.typeMismatch(member, signature, dst.Signature())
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
