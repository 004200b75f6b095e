package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// BsendOverhead is what a buffered message needs beyond its data.
const BsendOverhead = 512

// A SendBuffer is the room that a program has attached for buffered sends. Messages are really held in
// the segment, so it is never written, only accounted for.
type SendBuffer struct {
	address   uintptr
	size      int
	unlimited bool
	attached  bool
	used      int
	inFlight  []bufferedMessage
}

type bufferedMessage struct {
	envelope shm.Offset
	stamp    int64
	size     int
}

// Attach provides the room.
func (b *SendBuffer) Attach(address uintptr, size int, unlimited bool) error {
	if b.attached {
		return fault.New(fault.Buffer, "a send buffer is already attached").SurvivedBy(fault.OpenMPI, "send-buffer")
	}
	*b = SendBuffer{address: address, size: size, unlimited: unlimited, attached: true}
	return nil
}

// Detach gives back what was attached, or zeros.
func (b *SendBuffer) Detach() (address uintptr, size int) {
	address, size = b.address, b.size
	*b = SendBuffer{}
	return address, size
}

// Flush makes all of the room free. Since the messages are held elsewhere, it need not wait for their receives.
func (b *SendBuffer) Flush() { b.used, b.inFlight = 0, nil }

// Attached reports whether there is a buffer.
func (b *SendBuffer) Attached() bool { return b.attached }

func (c *Comm) sendBuffer() *SendBuffer {
	if c.Buffer.attached {
		return &c.Buffer
	}
	return &c.ep.Buffer
}

func (c *Comm) checkRoom(size int) error {
	b := c.sendBuffer()
	if b.unlimited {
		return nil
	}
	if b.used+size > b.size {
		b.reclaim(c.ep.segment)
	}
	const advice = "Attach a buffer with room for every message in flight, and MPI_BSEND_OVERHEAD for each."
	var survivor fault.Library
	if size <= EagerLimit { // which needs no room
		survivor = fault.OpenMPI
	}
	switch {
	case size > b.size || !b.attached:
		return fault.New(fault.Buffer, "a buffered send of %d bytes does not fit the %d that are attached", size, b.size).
			Advise(advice).SurvivedBy(survivor, "send-buffer")
	case b.used+size > b.size:
		return fault.New(fault.Buffer, "a buffered send of %d bytes does not fit: messages not yet received take %d of the %d that are attached", size, b.used, b.size).
			Advise(advice).SurvivedBy(survivor, "send-buffer")
	}
	return nil
}

// takeRoom counts a message that was just sent, unless a standard send would have gone at once too.
func (c *Comm) takeRoom(q *Request) {
	b, size := c.sendBuffer(), q.buffer.Size()
	if !b.unlimited && (size > EagerLimit || size > 0 && c.ep.Rank.Choose(sched.ChooseUnbuffered, 2) == 1) {
		b.inFlight = append(b.inFlight, bufferedMessage{q.envelope, q.stamp, size})
		b.used += size
	}
}

func (b *SendBuffer) reclaim(segment *shm.Segment) {
	b.inFlight = slices.DeleteFunc(b.inFlight, func(m bufferedMessage) bool {
		received := shm.At[envelope](segment, m.envelope).claim.Load() != m.stamp
		if received {
			b.used -= m.size
		}
		return received
	})
}
