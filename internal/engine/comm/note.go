package comm

import (
	"fmt"
	"hash/fnv"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// Notes are the engine's messages between ranks that may share no communicator. They travel in
// context 0, and are told apart by subject alone.

func subject(parts ...any) int {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, parts...)
	return int(hash.Sum64() >> 1)
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), shm.SizeOf[T](len(values)))
}

// tell sends values without pointers. It never waits.
func tell[T any](ep *Endpoint, to job.ID, about int, values ...T) *Request {
	q := &Request{ep: ep, site: ep.Rank.Site()}
	ep.send(q, to, keyOf(0, 0), about, datatype.Bytes(bytesOf(values)), Buffered)
	return q
}

// hear waits for a note. from, which may be 0, is only for the report of a deadlock.
func hear[T any](ep *Endpoint, from job.ID, about int) (values []T) {
	ep.Rank.WaitFor(func() bool {
		values = overhear[T](ep, about)
		return values != nil
	}, func() job.Reason { return job.Reason{Peer: from} })
	return values
}

// overhear takes a note that has arrived, or gives nil.
func overhear[T any](ep *Endpoint, about int) []T {
	m := ep.take(keyOf(0, 0), about)
	if m == nil {
		return nil
	}
	values := make([]T, m.envelope.size/shm.SizeOf[T](1))
	copy(bytesOf(values), m.envelope.payload())
	if ep.checker != nil {
		ep.checker.Acquire(&m.envelope.clock)
		ep.checker.Free(&m.envelope.clock)
	}
	ep.recycle(m.at, m.envelope)
	return values
}

// Signal sends the engine's own message of a few bytes, which no call of the user's can match.
func (c *Comm) Signal(dest, tag int, data []byte) {
	c.send(&Request{ep: c.ep, site: c.ep.Rank.Site()}, laneEngine, datatype.Bytes(data), dest, tag, Buffered)
}

// ExpectSignal starts the receive of a Signal.
func (c *Comm) ExpectSignal(source, tag int, data []byte) *Request {
	q := &Request{ep: c.ep, site: c.ep.Rank.Site()}
	c.receive(q, laneEngine, datatype.Bytes(data), source, tag)
	return q
}
