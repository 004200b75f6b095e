package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// A rendezvous is where the members of a communicator try to hold a small collective in C, as
// internal/face/core/c/rendezvous.c does. That succeeds only if all come soon and with the same arguments.
// Otherwise it is called off and all go to a meeting, so only meetings ever judge a call.
type rendezvous struct {
	// The upper half numbers the collective that is being tried. The bit below flips at each success,
	// and the rest are C's.
	attempt shm.Word
}

const (
	attemptShift = 32
	successBit   = 1 << 31
)

// rendezvousSize has a cache line for the header, for the result, for each member, and for each core that they can use.
func rendezvousSize(members int) int { return 64 * (2 + 2*members) }

// A Seat is a member's place at the rendezvous, laid out for C. It is empty if there is none.
type Seat struct {
	rendezvous     uintptr
	collectives    uintptr // the member's count, to which C adds its successes
	index, members int32
}

// OpenRendezvous makes sure that an intracommunicator has one.
func (c *Comm) OpenRendezvous() {
	if !c.IsInter() {
		c.ep.Rank.Install(&c.record.rendezvous, rendezvousSize(len(c.members)))
	}
}

// Seat holds until the communicator is freed.
func (c *Comm) Seat() Seat {
	at := c.record.rendezvous.Load()
	if at == 0 {
		return Seat{}
	}
	place := c.ep.segment.Pointer(shm.Offset(at))
	return Seat{uintptr(place), uintptr(unsafe.Pointer(&c.collectives)), int32(c.index), int32(len(c.members))}
}

// skipRendezvous counts a collective, and tells whoever waits for it at the rendezvous to go to the meeting.
func (c *Comm) skipRendezvous() {
	c.collectives++
	at := c.record.rendezvous.Load()
	if at == 0 {
		return
	}
	attempt := &shm.At[rendezvous](c.ep.segment, shm.Offset(at)).attempt
	for seen := attempt.Load(); int32(c.collectives-uint32(seen>>attemptShift)) > 0; seen = attempt.Load() {
		attempt.CompareAndSwap(seen, int64(c.collectives)<<attemptShift|seen&successBit)
	}
}
