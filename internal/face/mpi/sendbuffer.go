package mpi

import (
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// The engine holds a buffered message itself, so an attached buffer never has anything to flush.

var processBuffer comm.SendBuffer

// shareBuffers gives the engine the roomiest buffer of the process and its sessions, since a
// communicator does not know the session that it came from.
func shareBuffers() {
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
	endpoint.Buffer = processBuffer
	for s := range sessions.all {
		if room(s.buffer) > room(endpoint.Buffer) {
			endpoint.Buffer = s.buffer
		}
	}
}

func attachBuffer(to *comm.SendBuffer, base address, size int) error {
	automatic := base == abi.MPI_BUFFER_AUTOMATIC
	if automatic {
		size = 0
	}
	if checkLength(size, "size") > 0 && !base.usable() {
		return fault.New(fault.Buffer, "a buffer of %d bytes cannot be at %#x", size, uintptr(base))
	}
	defer shareBuffers()
	if err := to.Attach(uintptr(base), size, automatic); err != nil {
		forgive(err)
		to.Detach()
		return to.Attach(uintptr(base), size, automatic)
	}
	return nil
}

func detachBuffer(from *comm.SendBuffer) (address, int, error) {
	base, size := from.Detach()
	shareBuffers()
	return address(base), size, nil
}

func mpiBufferAttach(_ *call, base address, size int) error {
	return attachBuffer(&processBuffer, base, size)
}

func mpiCommAttachBuffer(_ *call, cm *communicator, base address, size int) error {
	return attachBuffer(&cm.Buffer, base, size)
}

func mpiSessionAttachBuffer(_ *call, s *session, base address, size int) error {
	return attachBuffer(&s.buffer, base, size)
}

func mpiBufferDetach(*call) (address, int, error) { return detachBuffer(&processBuffer) }

func mpiCommDetachBuffer(_ *call, cm *communicator) (address, int, error) {
	return detachBuffer(&cm.Buffer)
}

func mpiSessionDetachBuffer(_ *call, s *session) (address, int, error) {
	return detachBuffer(&s.buffer)
}

func mpiBufferFlush(*call) error { return nil }

func mpiCommFlushBuffer(*call, *communicator) error { return nil }

func mpiSessionFlushBuffer(*call, *session) error { return nil }

func mpiBufferIflush(c *call) (*request, error) { return c.finishedRequest(0, nil), nil }

func mpiCommIflushBuffer(c *call, _ *communicator) (*request, error) { return mpiBufferIflush(c) }

func mpiSessionIflushBuffer(c *call, _ *session) (*request, error) { return mpiBufferIflush(c) }
