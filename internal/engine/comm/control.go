package comm

import (
	"fmt"
	"hash/fnv"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// Control messages are the engine's own, between ranks that may share no communicator. They travel in
// context 0, and are told apart by tag alone.

func controlTag(parts ...any) int {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, parts...)
	return int(hash.Sum64() >> 1)
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), shm.SizeOf[T](len(values)))
}

// sendControl sends values without pointers. It never waits.
func sendControl[T any](ep *Endpoint, to job.ID, tag int, values ...T) *Request {
	q := &Request{ep: ep, site: ep.Rank.Site()}
	ep.send(q, to, keyOf(0, 0), tag, datatype.Bytes(bytesOf(values)), Buffered)
	return q
}

// receiveControl waits for one. from, which may be 0, is only for the report of a deadlock.
func receiveControl[T any](ep *Endpoint, from job.ID, tag int) (values []T) {
	ep.Rank.WaitFor(func() bool {
		values = pollControl[T](ep, tag)
		return values != nil
	}, func() job.Reason { return job.Reason{Peer: from} })
	return values
}

// pollControl takes one that has arrived, or gives nil.
func pollControl[T any](ep *Endpoint, tag int) []T {
	m := ep.take(keyOf(0, 0), tag)
	if m == nil {
		return nil
	}
	values := make([]T, m.envelope.size/shm.SizeOf[T](1))
	copy(bytesOf(values), m.envelope.payload())
	ep.Rank.On.Acquired.Announce(&m.envelope.sync)
	ep.Rank.On.Destroyed.Announce(&m.envelope.sync)
	ep.recycle(m.at, m.envelope)
	return values
}

// Signal sends the engine's own message of a few bytes, which no call of the user's can match.
func (c *Comm) Signal(dest, tag int, data []byte) {
	q := c.ep.borrow()
	c.send(q, laneEngine, datatype.Bytes(data), dest, tag, Buffered)
	q.Retire()
}

// ExpectSignal starts the receive of a Signal.
func (c *Comm) ExpectSignal(source, tag int, data []byte) *Request {
	q := c.ep.borrow()
	c.receive(q, laneEngine, datatype.Bytes(data), source, tag)
	return q
}

// FinishSignal ends a request from ExpectSignal, which cannot fail.
func (q *Request) FinishSignal() {
	if _, ended := q.Retire(); !ended {
		_, _ = q.Finish()
	}
}
