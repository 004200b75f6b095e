package gpu

import (
	"strings"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// What NVSHMEM has and rocSHMEM has not. They share all the other bindings.

const nodeTeam handle = 3

func (c *call) isNVSHMEM() bool { return strings.HasPrefix(c.Name, "nv") }

func (c *call) library() string {
	if c.isNVSHMEM() {
		return "NVSHMEM"
	}
	return "rocSHMEM"
}

// A teamNumber is an nvshmem_team_t, which counts from -1 for the invalid team.
type teamNumber int32

func (n teamNumber) handle() handle { return handle(n + 1) }

func (c *call) splitNumbered(parent handle, start, stride, size int, result *teamNumber) uint64 {
	var made handle
	outcome := c.split(parent, start, stride, size, &made)
	*result = teamNumber(made) - 1
	return outcome
}

func (c *call) splitGridNumbered(parent handle, width int, row, column *teamNumber) uint64 {
	var across, down handle
	outcome := c.splitGrid(parent, width, &across, &down)
	*row, *column = teamNumber(across)-1, teamNumber(down)-1
	return outcome
}

func (c *call) describeStartFromMPI(attributes *startAttributes, communicator unsafe.Pointer) uint64 {
	attributes.communicator = uint64(uintptr(communicator))
	return 0
}

func (c *call) startStatus() uint64 {
	const notInitialized, bootstrapped, initialized = 0, 1, 2
	switch {
	case c.self != nil:
		return initialized
	case c.everRan:
		return bootstrapped
	}
	return notInitialized
}

// multicastPointer is null, as it is wherever the hardware has no multicast.
func (c *call) multicastPointer(h handle) uint64 {
	c.findTeam(h)
	return 0
}

func (c *call) strided(base unsafe.Pointer, stride, count int, t *datatype.Type) datatype.Buffer {
	b, err := c.pe().Strided(base, stride, count, t)
	c.check(err)
	return b
}

// staysHome reports a PE's access to itself in device memory that is not symmetric. NVSHMEM lets that pass, since it
// finds a peer's memory by adding an offset, which for the PE itself is zero.
func (c *call) staysHome(address unsafe.Pointer, bytes, pe int) bool {
	if !c.isCUDA || pe != c.self.Me() {
		return false
	}
	if a, known := c.gpu.Find(address); !known || a.Kind == device.Symmetric || uint(bytes) > uint(a.Room(address)) {
		return false
	}
	c.rank.Survivable("private-buffer", func() error {
		return c.located(fault.New(fault.Buffer, "PE %d reaches itself in memory that is not symmetric, at %#x", pe, uintptr(address)).
			Advise("Only memory from the symmetric heap is symmetric. This works only while the target is the calling PE."))
	})
	return true
}

func (c *call) raise(ctx *symmetric.Context, signal symmetric.Signal, pe int) uint64 {
	op := reduce.Replace
	if signal.Add {
		op = reduce.Sum
	}
	return c.update(ctx, atomic(signal.Address, datatype.Uint64, pe, op, signal.Value))
}
