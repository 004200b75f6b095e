package mpi

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// sized announces a buffer that is exchanged with a peer.
func (st *State) sized(b datatype.Buffer, peer int) datatype.Buffer {
	if st.rank.On.Passed != nil {
		st.announceBuffer(b, peer)
	}
	return b
}

func (st *State) announceBuffer(b datatype.Buffer, peer int) {
	if peer != comm.ProcNull {
		st.rank.On.Passed(job.Argument{Buffer: b})
	}
}

// announceBytes is for memory without a datatype. What cannot be memory is left to the call to refuse.
func (st *State) announceBytes(what string, start address, size int) {
	if st.rank.On.Passed.Heard() && start.usable() && size > 0 {
		st.rank.On.Passed(job.Argument{Buffer: datatype.Buffer{Base: shm.Address(uintptr(start)), Count: size, Type: datatype.Byte}, What: what})
	}
}

// writeText is for a call that is told of no size, so that the standard asks for room for the longest text.
func (c *call) writeText(out chars, text string, capacity int) int {
	if c.entered && c.rank.On.Passed.Heard() && out.address.usable() {
		c.announceBytes("a text", out.address, min(len(text)+1, capacity))
		room := datatype.Buffer{Base: shm.Address(uintptr(out.address)), Count: capacity, Type: datatype.Byte}
		c.rank.On.Passed(job.Argument{Buffer: room, What: "the longest text", Spare: true})
	}
	return out.write(text, capacity)
}

func announceArray[T any](st *State, what string, items []T) {
	if st.rank.On.Passed.Heard() && len(items) > 0 {
		st.announceBytes(what, addressOf(&items[0]), shm.SizeOf[T](len(items)))
	}
}

// announceCounts is for the arrays that have an entry for each peer.
func (st *State) announceCounts(counts, displacements ints, peers int) {
	if st.rank.On.Passed.Heard() {
		st.announceBytes("an array of counts", counts.address, peers*counts.width())
		st.announceBytes("an array of displacements", displacements.address, peers*displacements.width())
	}
}

// announceBlocks takes the address that the blocks' displacements count from, if that is where one buffer begins.
func (st *State) announceBlocks(blocks comm.Blocks, peers int, from address) {
	blocks.First.Count *= peers
	st.rank.On.Passed(job.Argument{Buffer: blocks.First})
	for _, b := range blocks.List {
		st.rank.On.Passed(job.Argument{Buffer: b, From: shm.Address(uintptr(from))})
	}
}

// lacksNeighbor reports a collective that has a block for nobody, which need not exist.
func lacksNeighbor(cm *communicator, kind comm.Kind) bool {
	if kind < comm.NeighborAllgather {
		return false
	}
	sources, destinations := cm.Topology.Neighbors(cm.Rank())
	return slices.Contains(sources, comm.ProcNull) || slices.Contains(destinations, comm.ProcNull)
}

func (userBuffer) start() address { return 0 }

func (v varying) start() address { return v.base }

// start is none, since a block of a "w" collective is as free as an entry of a datatype.
func (mixed) start() address { return 0 }
