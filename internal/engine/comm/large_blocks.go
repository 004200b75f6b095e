package comm

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A large all-to-all would double the program's memory in the segment, and spend most of its time on faulting that in.
// So its large blocks stay in their sender's buffer, and the sender waits until each has been read from there.

const (
	mostCopiedToAll  = 8 << 20
	leastLeftInPlace = 16 << 10 // is worth a system call
)

// mayLeaveBlocks is for a blocking collective, in which no reader can be busy with anything else.
// The sender holds its rank while it waits, so it may have no other thread that is a reader.
func (x *exchange) mayLeaveBlocks(c *Comm) bool {
	if x.Kind < Alltoall || x.Kind > Alltoallw || x.InPlace {
		return false
	}
	total := x.Send.First.Size() * x.role.Sends
	for _, block := range x.Send.List {
		total += block.Size()
	}
	r := c.ep.Rank
	if total < leastLeftInPlace || total <= min(mostCopiedToAll, r.MostLentCheaply()) {
		return false
	}
	if r.Watched() || r.Threaded() || x.Send.span(x.role.Sends).meets(x.Recv.span(x.role.Receives)) {
		return false
	}
	r.AllowAccess()
	return true
}

// span is the addresses between which the blocks lie. A program that wrongly receives over what it sends counts on a copy.
func (b *Blocks) span(count int) span {
	all := span{lo: math.MaxUint}
	for peer := range count {
		if own := spanOf(b.block(peer)); own.lo < own.hi {
			all = span{min(all.lo, own.lo), max(all.hi, own.hi)}
		}
	}
	return all
}

// leftInPlace gives the address of a block that stays where it is, or 0.
func (x *exchange) leftInPlace(block datatype.Buffer) uintptr {
	if !x.leavesBlocks || block.Size() < leastLeftInPlace {
		return 0
	}
	bytes, _ := block.Contiguous()
	return uintptr(unsafe.Pointer(unsafe.SliceData(bytes)))
}

// blocksRead counts those that were left in place. It follows unpacked.
func (s *slot) blocksRead() *shm.Word { return (*shm.Word)(unsafe.Pointer(&s.inline[8])) }

func (a *participant) readInPlace(dst datatype.Buffer, member int, block blockEntry) error {
	defer a.slots[member].blocksRead().Add(1)
	if size := min(block.size, dst.Size()); size > 0 {
		return a.comm.ep.readFromSender(dst, job.Place{Owner: a.comm.members[member], Address: block.address}, size)
	}
	return nil
}

func (a *participant) awaitReaders() {
	var left int64
	for _, block := range a.entries(a.comm.index) {
		if block.address != 0 {
			left++
		}
	}
	a.comm.ep.Rank.Spin(func() bool { return a.own().blocksRead().Load() == left })
}
