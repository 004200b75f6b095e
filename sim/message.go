package sim

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// A Status describes a message that was received.
type Status struct {
	Source, Tag int
	Count       int // of elements
	Cancelled   bool
}

func statusOf(s comm.Status, elementSize int) Status {
	return Status{s.Source, s.Tag, s.Bytes / max(elementSize, 1), s.Cancelled}
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func bufferOf[T any](c *Comm, data []T) datatype.Buffer { return goface.Buffer(c.owner(), data) }

// Send sends data to rank dest, and returns once data may be changed. It may wait for the receive, or may not.
// Tags are from 0 to math.MaxInt32. Messages between two ranks are matched in the order of sending.
func Send[T any](c *Comm, data []T, dest, tag int) {
	defer c.owner().Call("sim.Send").Leave()
	c.owner().Check(c.engine().Send(bufferOf(c, data), dest, tag, comm.Standard))
}

// Ssend is a [Send] that always waits for the receive.
func Ssend[T any](c *Comm, data []T, dest, tag int) {
	defer c.owner().Call("sim.Ssend").Leave()
	c.owner().Check(c.engine().Send(bufferOf(c, data), dest, tag, comm.Synchronous))
}

// Recv waits for a message, and puts it at the start of buffer, which must be long enough.
// source may be [AnySource], and tag [AnyTag].
func Recv[T any](c *Comm, buffer []T, source, tag int) Status {
	defer c.owner().Call("sim.Recv").Leave()
	status, err := c.engine().Recv(bufferOf(c, buffer), source, tag)
	c.owner().Check(err)
	return statusOf(status, sizeOf[T]())
}

// RecvNew is a [Recv] that returns the message in a new slice, whatever its length.
func RecvNew[T any](c *Comm, source, tag int) ([]T, Status) {
	r := c.owner()
	defer r.Call("sim.RecvNew").Leave()
	status, message, _, err := c.engine().Probe(comm.Probe{Source: source, Tag: tag, Wait: true, Take: true})
	r.Check(err)
	data := make([]T, statusOf(status, sizeOf[T]()).Count)
	if message != nil {
		status, err = message.Irecv(bufferOf(c, data)).Wait()
		r.Check(err)
	}
	return data, statusOf(status, sizeOf[T]())
}

// Sendrecv sends and receives at once, so that a ring of them cannot deadlock. data and buffer may be the same slice.
func Sendrecv[T any](c *Comm, data []T, dest int, buffer []T, source, tag int) Status {
	defer c.owner().Call("sim.Sendrecv").Leave()
	status, err := c.engine().Sendrecv(bufferOf(c, data), dest, bufferOf(c, buffer), source, tag)
	c.owner().Check(err)
	return statusOf(status, sizeOf[T]())
}

// Isend starts a [Send]. data must not change until the request is complete.
func Isend[T any](c *Comm, data []T, dest, tag int) *Request {
	defer c.owner().Call("sim.Isend").Leave()
	return c.started(c.engine().Isend(bufferOf(c, data), dest, tag, comm.Standard))
}

// Issend starts an [Ssend].
func Issend[T any](c *Comm, data []T, dest, tag int) *Request {
	defer c.owner().Call("sim.Issend").Leave()
	return c.started(c.engine().Isend(bufferOf(c, data), dest, tag, comm.Synchronous))
}

// Irecv starts a [Recv]. buffer must not be touched until the request is complete.
func Irecv[T any](c *Comm, buffer []T, source, tag int) *Request {
	defer c.owner().Call("sim.Irecv").Leave()
	request, err := c.engine().Irecv(bufferOf(c, buffer), source, tag)
	return (*Request)(c.owner().Started(request, err, sizeOf[T]()))
}

// Probe waits for a message of elements of type T, and describes it without receiving it.
func Probe[T any](c *Comm, source, tag int) Status {
	defer c.owner().Call("sim.Probe").Leave()
	status, _, _, err := c.engine().Probe(comm.Probe{Source: source, Tag: tag, Wait: true})
	c.owner().Check(err)
	return statusOf(status, sizeOf[T]())
}

// Iprobe is a [Probe] that does not wait, and reports whether there is such a message.
func Iprobe[T any](c *Comm, source, tag int) (Status, bool) {
	defer c.owner().Call("sim.Iprobe").Leave()
	status, _, found, err := c.engine().Probe(comm.Probe{Source: source, Tag: tag})
	c.owner().Check(err)
	return statusOf(status, sizeOf[T]()), found
}
