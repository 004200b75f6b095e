package mpi

import (
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// shareBuffers gives the engine the roomiest buffer of the process and its sessions, since a
// communicator does not know the session that it came from.
func (st *State) shareBuffers() {
	room := func(b comm.SendBuffer) int {
		attached := b.Attached()
		switch base, size := b.Detach(); {
		case !attached:
			return -1
		case base == abi.MPI_BUFFER_AUTOMATIC:
			return math.MaxInt
		default:
			return size
		}
	}
	st.endpoint.Buffer = st.processBuffer
	for s := range st.sessions.all {
		if room(s.buffer) > room(st.endpoint.Buffer) {
			st.endpoint.Buffer = s.buffer
		}
	}
}

func (st *State) attachBuffer(to *comm.SendBuffer, base address, size int) error {
	automatic := base == abi.MPI_BUFFER_AUTOMATIC
	if automatic {
		size = 0
	}
	if checkLength(size, "size") > 0 && !base.usable() {
		return fault.New(fault.Buffer, "a buffer of %d bytes cannot be at %#x", size, uintptr(base))
	}
	st.announceBytes("an attached buffer", base, size)
	defer st.shareBuffers()
	if err := to.Attach(uintptr(base), size, automatic); err != nil {
		st.forgive(err)
		to.Detach()
		return to.Attach(uintptr(base), size, automatic)
	}
	return nil
}

func (st *State) detachBuffer(from *comm.SendBuffer) (address, int, error) {
	base, size := from.Detach()
	st.shareBuffers()
	return address(base), size, nil
}

func mpiBufferAttach(c *call, base address, size int) error {
	return c.attachBuffer(&c.processBuffer, base, size)
}

func mpiCommAttachBuffer(c *call, cm *communicator, base address, size int) error {
	return c.attachBuffer(&cm.Buffer, base, size)
}

func mpiSessionAttachBuffer(c *call, s *session, base address, size int) error {
	return c.attachBuffer(&s.buffer, base, size)
}

func mpiBufferDetach(c *call) (address, int, error) { return c.detachBuffer(&c.processBuffer) }

func mpiCommDetachBuffer(c *call, cm *communicator) (address, int, error) {
	return c.detachBuffer(&cm.Buffer)
}

func mpiSessionDetachBuffer(c *call, s *session) (address, int, error) {
	return c.detachBuffer(&s.buffer)
}

func mpiBufferFlush(c *call) error {
	c.endpoint.Buffer.Flush()
	return nil
}

func mpiCommFlushBuffer(_ *call, cm *communicator) error {
	cm.Buffer.Flush()
	return nil
}

func mpiSessionFlushBuffer(c *call, _ *session) error { return mpiBufferFlush(c) }

func mpiBufferIflush(c *call) (*request, error) { return c.finishedRequest(0, nil), mpiBufferFlush(c) }

func mpiCommIflushBuffer(c *call, cm *communicator) (*request, error) {
	return c.finishedRequest(0, nil), mpiCommFlushBuffer(c, cm)
}

func mpiSessionIflushBuffer(c *call, _ *session) (*request, error) { return mpiBufferIflush(c) }
