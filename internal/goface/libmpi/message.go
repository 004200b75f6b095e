//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

func tagFor(tag int) C.int {
	if tag == comm.AnyTag {
		return C.MPI_ANY_TAG
	}
	return narrow(tag)
}

// statusOf takes the source that was asked for too, since some libraries leave the status of no rank unset.
func statusOf(o C.struct_outcome, source int) comm.Status {
	if source == comm.ProcNull {
		return comm.Status{Source: comm.ProcNull, Tag: comm.AnyTag}
	}
	return comm.Status{Source: int(o.source), Tag: int(o.tag), Bytes: int(o.bytes)}
}

func (c *Comm) Send(data datatype.Buffer, dest, tag int, mode comm.Mode) error {
	b := c.ep.buffer(data)
	return c.ep.block(func() C.int {
		return C.send_message(b, rankFor(dest), narrow(tag), c.handle, mode == comm.Synchronous, true).code
	})
}

func (c *Comm) Isend(data datatype.Buffer, dest, tag int, mode comm.Mode) (*Request, error) {
	b := c.ep.buffer(data)
	return c.ep.newRequest(data).start(func() C.struct_started {
		return C.send_message(b, rankFor(dest), narrow(tag), c.handle, mode == comm.Synchronous, false)
	})
}

func (c *Comm) Recv(data datatype.Buffer, source, tag int) (comm.Status, error) {
	var o C.struct_outcome
	b := c.ep.buffer(data)
	err := c.ep.block(func() C.int {
		o = C.receive(b, rankFor(source), tagFor(tag), c.handle)
		return o.code
	})
	return statusOf(o, source), err
}

func (c *Comm) Irecv(data datatype.Buffer, source, tag int) (*Request, error) {
	q, b := c.ep.newRequest(data), c.ep.buffer(data)
	q.receives, q.source = true, source
	return q.start(func() C.struct_started { return C.start_receive(b, rankFor(source), tagFor(tag), c.handle) })
}

func (c *Comm) Sendrecv(out datatype.Buffer, dest int, in datatype.Buffer, source, tag int) (comm.Status, error) {
	var o C.struct_outcome
	sent, received := c.ep.buffer(out), c.ep.buffer(in)
	err := c.ep.block(func() C.int {
		o = C.send_and_receive(sent, rankFor(dest), received, rankFor(source), narrow(tag), c.handle, out == in)
		return o.code
	})
	return statusOf(o, source), err
}

// A Message has been taken by a probe.
type Message struct {
	ep     *Endpoint
	handle C.MPI_Message
}

func (c *Comm) Probe(p comm.Probe) (status comm.Status, taken *Message, found bool, err error) {
	var o C.struct_outcome
	err = c.ep.block(func() C.int {
		if p.Take && p.Source != comm.ProcNull {
			taken = &Message{ep: c.ep}
			o = C.match(rankFor(p.Source), tagFor(p.Tag), c.handle, &taken.handle)
		} else {
			o = C.probe(rankFor(p.Source), tagFor(p.Tag), c.handle, C.bool(p.Wait))
		}
		return o.code
	})
	return statusOf(o, p.Source), taken, o.found != 0, err
}

func (m *Message) Irecv(data datatype.Buffer) *Request {
	q, b := m.ep.newRequest(data), m.ep.buffer(data)
	q.receives = true
	_, err := q.start(func() C.struct_started { return C.start_matched(b, m.handle) })
	m.ep.must(err)
	return q
}
