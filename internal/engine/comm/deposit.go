package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/shm"
)

// varyingBlocks marks a slot whose data begins with a table of blocks.
const varyingBlocks = -1

type blockEntry struct {
	start, size int
	signature   datatype.Signature
	address     uintptr // in its sender, if it is left there
	to          int     // the neighbour that it is for
}

// reserve gives the member room for its contribution.
func (a *participant) reserve(size int) []byte {
	s := a.own()
	switch s.size = size; {
	case size > largestInArena:
		s.data = a.comm.ep.Rank.Lend(size)
		a.record.lent = true
	case size > len(s.inline):
		s.data = a.comm.fromArena(a.page, size)
	}
	return a.data(a.comm.index)
}

func (a *participant) data(index int) []byte {
	s := &a.slots[index]
	if s.data == 0 {
		return s.inline[:s.size]
	}
	return shm.Slice[byte](a.comm.ep.segment, s.data, s.size)
}

// deposit puts what the member sends into its slot. If others can begin to read before it is all there, it leaves the packing to the caller.
func (x *exchange) deposit(a *participant, blocking bool) {
	c, own := a.comm, a.own()
	if x.leavesBlocks = blocking && x.mayLeaveBlocks(c); x.leavesBlocks || x.Send.List != nil || x.Kind.has(neighbors) {
		x.layOut(a)
	} else {
		first := x.Send.First
		size := first.Size()
		own.blockSize, own.signature = size, first.Type.Signature(size)
		if size *= x.role.Sends; x.round != nil {
			size = x.round.size
		}
		if room := a.reserve(size); size <= largestInArena && x.round == nil {
			first.Count *= x.role.Sends
			first.Pack(room)
			return
		}
	}
	if r := c.ep.Rank; own.size > largestInArena && !r.Watched() && !c.IsInter() && !x.leavesBlocks {
		x.keepsOwn = x.canKeepOwn(a)
		x.streams = own.size > chunkSize && x.Kind.has(fromRoot|toRoot|intraOnly) && !a.needsFinish && !r.Pace().Crowded()
	}
	if x.streams {
		own.unpacked().Publish(int64(own.size))
	} else {
		x.pack(a)
	}
}

// layOut writes the table of blocks.
func (x *exchange) layOut(a *participant) {
	count := x.role.Sends
	var destinations []int
	if x.Kind.has(neighbors) {
		_, destinations = a.comm.neighbors().Neighbors(a.comm.rank)
	}
	length := max(count, len(destinations))
	start := shm.SizeOf[blockEntry](length)
	size := start
	for i := range count {
		if block := x.Send.block(i); x.leftInPlace(block) == 0 {
			size += block.Size()
		}
	}
	a.own().blockSize = varyingBlocks
	entries := datatype.View[blockEntry](a.reserve(size))[:length]
	for i := range count {
		block := x.Send.block(i)
		entries[i] = blockEntry{start: start, size: block.Size(), signature: block.Signature(), address: x.leftInPlace(block)}
		if entries[i].address == 0 {
			start += block.Size()
		}
	}
	for i, destination := range destinations {
		entries[i] = entries[min(i, count-1)] // a gather sends its one block to all
		entries[i].to = destination
	}
}

// canKeepOwn reports whether what the member sends to itself can bypass its slot.
func (x *exchange) canKeepOwn(a *participant) bool {
	c := a.comm
	switch {
	case x.Kind.has(neighbors):
		return false
	case x.Kind.has(reduces):
		return len(a.slots) <= 2 && !a.needsFinish && x.role.Receives != NoPart && x.Send.First.Dense() && !datatype.Overlap(x.Send.First, x.Recv.First)
	case x.role.Receives == NoPart:
		return x.InPlace
	}
	sent, received := x.ownBlocks(c)
	return x.Kind.has(sendsEach|toRoot) && sent.Size() == received.Size() && sent.Signature() == received.Signature()
}

func (x *exchange) ownBlocks(c *Comm) (sent, received datatype.Buffer) {
	return x.Send.block(min(c.rank, x.role.Sends-1)), x.Recv.block(min(c.rank, x.role.Receives-1))
}

func (x *exchange) pack(a *participant) {
	c := a.comm
	if x.Kind.has(reduces) {
		from, to, skip := x.neededByOthers(a)
		x.packAt(a, from, to, x.Send.First, skip+from)
	} else {
		for i, at := 0, a.firstBlockAt(); i < x.role.Sends; i++ {
			block := x.Send.block(i)
			if x.leftInPlace(block) != 0 {
				continue
			}
			if !x.keepsOwn || i != min(c.rank, x.role.Sends-1) {
				x.packAt(a, at, at+block.Size(), block, 0)
			}
			at += block.Size()
		}
	}
	if x.streams {
		a.own().unpacked().Publish(0)
	}
}

// neededByOthers gives a range of a reduction's slot, and the place of the slot in all the data.
func (x *exchange) neededByOthers(a *participant) (from, to, skip int) {
	if to = a.own().size; x.round != nil {
		skip = x.round.from
	}
	switch rank := a.comm.rank; {
	case !x.keepsOwn:
	case x.Kind == Reduce || rank == len(a.slots)-1 && x.Kind.has(intraOnly):
		to = 0
	case x.scatters() && rank == 0:
		from = min(max(x.Recv.First.Size()-skip, 0), to)
	case x.scatters():
		to = min(max(x.Send.First.Size()-x.Recv.First.Size()-skip, 0), to)
	}
	return from, to, skip
}

func (a *participant) firstBlockAt() int {
	if a.own().blockSize != varyingBlocks {
		return 0
	}
	return shm.SizeOf[blockEntry](len(a.entries(a.comm.index)))
}

func (x *exchange) packAt(a *participant, from, to int, source datatype.Buffer, skip int) {
	data := a.data(a.comm.index)
	if !x.streams {
		source.PackAt(data[from:to], skip)
		return
	}
	for ; from < to; from, skip = from+chunkSize, skip+chunkSize {
		end := min(from+chunkSize, to)
		source.PackAt(data[from:end], skip)
		a.own().unpacked().Publish(int64(len(data) - end))
	}
}

// unpacked counts the bytes at the end of a large contribution that its member has yet to write.
func (s *slot) unpacked() *shm.Word { return (*shm.Word)(unsafe.Pointer(&s.inline)) }

// awaitData returns once a member has written its data up to an offset.
func (a *participant) awaitData(member, end int) {
	if s := &a.slots[member]; s.size > chunkSize && s.size-int(s.unpacked().Load()) < end {
		a.comm.ep.Rank.Spin(func() bool { return s.size-int(s.unpacked().Load()) >= end })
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

func (a *participant) block(member, index int) blockEntry {
	s := &a.slots[member]
	if s.blockSize != varyingBlocks {
		return blockEntry{start: index * s.blockSize, size: s.blockSize, signature: s.signature}
	}
	return a.entries(member)[index]
}

// returnData follows the member's last look at the slots. The last to leave gives back what was lent.
func (a *participant) returnData() {
	r, record := a.comm.ep.Rank, a.record
	x := &a.exchange
	sawSenders := a.until == everybody && a.stuck == 0 || x.Kind.has(fromRoot) && x.root != noRoot && !a.isAbsent(x.root)
	if sawSenders && !record.lent && !r.On.Destroyed.Heard() || record.left.Add(1) < int64(len(a.slots)) {
		return
	}
	r.On.Destroyed.Announce(&record.sync)
	for i := range a.slots {
		if s := &a.slots[i]; s.size > largestInArena {
			r.Job.Return(s.data, s.size)
		}
	}
}
