package gpu

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/ccl"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const ( //c:rccl_h
	runtimeFailed   status = 1     // = ncclUnhandledCudaError
	invalidArgument status = 4     // = ncclInvalidArgument
	invalidUsage    status = 5     // = ncclInvalidUsage
	factorOnHost           = 1     // = ncclScalarHostImmediate
	ncclVersion            = 22105 // = NCCL_VERSION_CODE
)

// A uniqueID is the bytes that a program passes round, which need not be aligned.
type uniqueID [128]byte

func (c *call) fillID(id *uniqueID) {
	made := ccl.NewID(c.rank)
	*id = uniqueID{}
	copy(id[:], comm.Raw(&made))
}

func (id *uniqueID) engine() (held ccl.ID) {
	copy(comm.Raw(&held), id[:])
	return held
}

// A communicator is one GPU's ncclComm_t.
type communicator struct {
	*ccl.Member
	ordinal    int
	scaledSums map[ccl.Operator]scaledSum
	last       device.Mark // its operations follow each other, whatever their streams
}

func (m *communicator) number() int { return m.Number }
func (m *communicator) device() int { return m.ordinal }

// failure is never one, since what would be has ended the job.
func (m *communicator) failure() int { return int(success) }

// refuse gives an error that the real library gives, and says why, as that does only when it is asked to.
func (c *call) refuse(code status, err error) status {
	c.rank.Warn("argument", func() error { return err })
	return code
}

func (c *call) onCommunicator(h handle, act func(*communicator) status) status {
	switch m := c.communicators[h]; {
	case m != nil:
		return act(m)
	case h == 0:
		return c.refuse(invalidArgument, fault.New(fault.Comm, "%s is passed a null communicator", c.Name))
	}
	c.fail(fault.New(fault.Comm, "%s is passed a communicator that is not valid, or was destroyed", c.Name))
	return invalidArgument
}

func (c *call) libraryVersion(version *int32) status { return c.answer(version, ncclVersion) }

func (c *call) fromRuntime(result status) status { return min(result, runtimeFailed) }

func (c *call) newCommunicatorID(id *uniqueID) status {
	c.fillID(id)
	return success
}

func (c *call) keep(member *ccl.Member, ordinal int) handle {
	h := c.newHandle()
	c.communicators[h] = &communicator{Member: member, ordinal: ordinal, scaledSums: map[ccl.Operator]scaledSum{}}
	return h
}

func (c *call) joinCommunicator(result *handle, id *uniqueID, number, size int) status {
	if number < 0 || number >= size {
		return c.refuse(invalidArgument, fault.New(fault.Rank, "%s is passed rank %d of %d", c.Name, number, size))
	}
	member, err := ccl.Join(c.rank, id.engine(), number, size)
	c.check(err)
	*result = c.keep(member, c.ordinal())
	rank := c.rank
	return c.atGroupEnd(func() { rank.Wait(member) })
}

func (c *call) joinAll(first *handle, count int, list unsafe.Pointer) status {
	ordinals, seen := make([]int, min(max(count, 0), c.gpu.Count+1)), map[int]bool{}
	for i := range ordinals {
		if ordinals[i] = i; list != nil {
			ordinals[i] = int(unsafe.Slice((*int32)(list), count)[i])
		}
		if c.checkDevice(ordinals[i]) != success || seen[ordinals[i]] {
			return c.refuse(invalidArgument, fault.New(fault.Arg, "%s names device %d twice, or it is not one of the node's %d", c.Name, ordinals[i], c.gpu.Count).
				Advise("-gpus sets the number of devices."))
		}
		seen[ordinals[i]] = true
	}
	if count < 0 {
		return invalidArgument
	}
	id := ccl.NewID(c.rank)
	for i, ordinal := range ordinals {
		member, err := ccl.Join(c.rank, id, i, count)
		c.check(err)
		unsafe.Slice(first, count)[i] = c.keep(member, ordinal)
	}
	return success
}

func (c *call) splitCommunicator(h handle, colour, key int, result *handle) status {
	return c.onCommunicator(h, func(parent *communicator) status {
		pending, join := parent.Split(colour, key)
		caller := *c
		return c.atGroupEnd(func() {
			ccl.Finish([]ccl.Pending{pending})
			member, err := join()
			caller.check(err)
			if *result = 0; member != nil {
				*result = caller.keep(member, parent.ordinal)
			}
		})
	})
}

func (c *call) checkCommunicator(h handle) status {
	return c.onCommunicator(h, func(*communicator) status { return success })
}

func (c *call) describeCommunicator(h handle, to *int32, property func(*communicator) int) status {
	return c.onCommunicator(h, func(m *communicator) status { return c.answer(to, property(m)) })
}

// registerBuffer only spares hardware a copy.
func (c *call) registerBuffer(h handle, base unsafe.Pointer, registration *unsafe.Pointer) status {
	*registration = base
	return c.checkCommunicator(h)
}

// A scaledSum is a reduction that the program has made.
type scaledSum struct {
	element ccl.Element
	factor  []byte // on the device, it is read when the reduction runs
}

func (c *call) createScaledSum(h handle, result *ccl.Operator, factor unsafe.Pointer, element ccl.Element, residence int) status {
	return c.onCommunicator(h, func(m *communicator) status {
		if factor == nil || element.Size() == 0 {
			return c.refuse(invalidArgument, fault.New(fault.Arg, "%s is passed a null factor, or a number that is no type", c.Name))
		}
		sum := scaledSum{element, unsafe.Slice((*byte)(factor), element.Size())}
		if residence == factorOnHost {
			sum.factor = slices.Clone(sum.factor)
		}
		*result = ccl.Operator(c.newHandle())
		m.scaledSums[*result] = sum
		return success
	})
}

func (c *call) destroyScaledSum(h handle, operator ccl.Operator) status {
	return c.onCommunicator(h, func(m *communicator) status {
		if m.scaledSums[operator].factor == nil {
			return c.refuse(invalidArgument, fault.New(fault.Op, "%s is passed a reduction that was not made for this communicator", c.Name))
		}
		delete(m.scaledSums, operator)
		return success
	})
}

func (c *call) drainCommunicator(h handle) status {
	return c.onCommunicator(h, func(m *communicator) status {
		m.last.Synchronize()
		return success
	})
}

func (c *call) destroyCommunicator(h handle) status {
	if h != 0 {
		c.drainCommunicator(h)
	}
	return c.dropCommunicator(h)
}

func (c *call) dropCommunicator(h handle) status {
	if h != 0 {
		c.checkCommunicator(h)
		delete(c.communicators, h)
	}
	return success
}
