package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// A fastBarrier is where the members of a communicator try to hold a small collective in C, as
// internal/face/core/c/fast_barrier.c does. That succeeds only if all come soon and with the same arguments.
// Otherwise it is called off and all make the call in Go, which alone judges it.
type fastBarrier struct { //c:wait
	// The upper half numbers the collective that is being tried. The bit below flips at each success,
	// and the rest are C's.
	attempt     shm.Word `c:"uint64_t"`
	ShortResult [16]byte // with one word from each of a few members, all of it is in one cache line
}

const ( //c:wait
	attemptShift = 32
	successBit   = 1 << 31
	largestShare = 64 // a cache line
)

// fastBarrierSize has room for the header, for each member's share, for a longer result, and for each core that they can use.
func fastBarrierSize(members int) int { return largestShare * (2 + 2*members) }

// A BarrierSlot is a member's place at the fast barrier. It is empty if there is none.
type BarrierSlot struct { //c:wait
	fastBarrier    uintptr `c:"struct fast_barrier *"`
	collectives    uintptr `c:"uint32_t *"` // the member's count, to which C adds its successes
	index, members int32
}

// OpenFastBarrier makes sure that an intracommunicator has one.
func (c *Comm) OpenFastBarrier() {
	if !c.IsInter() {
		c.ep.Rank.Install(&c.record.fastBarrier, fastBarrierSize(len(c.members)))
	}
}

// BarrierSlot holds until the communicator is freed.
func (c *Comm) BarrierSlot() BarrierSlot {
	at := c.record.fastBarrier.Load()
	if at == 0 {
		return BarrierSlot{}
	}
	place := c.ep.segment.Pointer(shm.Offset(at))
	return BarrierSlot{uintptr(place), uintptr(unsafe.Pointer(&c.collectives)), int32(c.index), int32(len(c.members))}
}

// skipFastBarrier tells whoever waits for the current collective at the fast barrier to make the call in Go.
func (c *Comm) skipFastBarrier() {
	at := c.record.fastBarrier.Load()
	if at == 0 {
		return
	}
	attempt := &shm.At[fastBarrier](c.ep.segment, shm.Offset(at)).attempt
	for seen := attempt.Load(); int32(c.collectives-uint32(seen>>attemptShift)) > 0; seen = attempt.Load() {
		attempt.CompareAndSwap(seen, int64(c.collectives)<<attemptShift|seen&successBit)
	}
}
