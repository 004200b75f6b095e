// Package gpu binds the HIP runtime and rocSHMEM to the engine.
package gpu

import (
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A status is a hipError_t.
type status uint64

const ( //c:hip_h
	success              status = 0   // = hipSuccess
	invalidValue         status = 1   // = hipErrorInvalidValue
	outOfMemory          status = 2   // = hipErrorOutOfMemory
	invalidConfiguration status = 9   // = hipErrorInvalidConfiguration
	invalidPitch         status = 12  // = hipErrorInvalidPitchValue
	invalidDirection     status = 21  // = hipErrorInvalidMemcpyDirection
	invalidDevice        status = 101 // = hipErrorInvalidDevice
	invalidHandle        status = 400 // = hipErrorInvalidHandle
	notReady             status = 600 // = hipErrorNotReady
	alreadyRegistered    status = 712 // = hipErrorHostMemoryAlreadyRegistered
	notRegistered        status = 713 // = hipErrorHostMemoryNotRegistered
	launchTooLarge       status = 720 // = hipErrorCooperativeLaunchTooLarge
)

// A handle stands for a stream, an event, a team or a context. None is used twice.
type handle uint64

// firstHandle is above the handles that the headers define.
const firstHandle = 0x100

// A State is all that HIP and rocSHMEM keep for one rank, which has one device.
type State struct {
	native     *bridge.Rank
	mpi        *mpi.State
	starting   sync.Once
	rank       *job.Rank
	gpu        *device.Device
	lastHandle handle

	streams       map[handle]*device.Stream
	threadStreams map[int]*device.Stream
	events        map[handle]*event

	kernelOn map[int]*device.Kernel // the kernel that each of the hooks' threads is running

	self                *symmetric.PE // nil unless rocSHMEM is running
	everRan, startedMPI bool
	teams               map[handle]team
	contexts            map[handle]*symmetric.Context
	symmetricHeap       heap
}

// NewState takes the same rank's MPI, on which rocSHMEM stands. The device is made at the first call.
func NewState(native *bridge.Rank, below *mpi.State) *State {
	return &State{native: native, mpi: below, lastHandle: firstHandle}
}

func (st *State) startDevice() {
	st.streams, st.threadStreams, st.events = map[handle]*device.Stream{}, map[int]*device.Stream{}, map[handle]*event{}
	st.kernelOn, st.teams, st.contexts = map[int]*device.Kernel{}, map[handle]team{}, map[handle]*symmetric.Context{}
	st.rank = st.native.Join()
	st.rank.Enter("", 0)
	st.rank.AllowAnyThread() // which also gives streams their processors
	var err error
	if st.gpu, err = device.New(st.rank, st.native.Go); err != nil {
		st.rank.Fail(err)
	}
	st.rank.On.Accessed.Listen(st.accessed)
	// HIP has no finalize, so it never keeps the process from exiting.
	st.native.Begin()
	st.native.End()
	st.rank.Leave()
}

func (st *State) newHandle() handle {
	st.lastHandle++
	return st.lastHandle
}

// A call is a call from the host, or from a thread of a kernel. A closure that is kept takes only its State, so
// that the call stays off the heap.
type call struct {
	*State
	device.Call
	thread *thread // nil on the host
}

// Serve runs a function for the host.
func (st *State) Serve(function int, caller uintptr, args *bridge.Args) uint64 {
	st.starting.Do(st.startDevice)
	c := call{State: st, Call: device.Call{Name: nameAt(args[0]), PC: caller}}
	st.rank.Enter(c.Name, c.PC)
	result := c.run(function, args)
	st.rank.Leave()
	return result
}

func (c *call) run(function int, args *bridge.Args) uint64 {
	if function < runtimeFunctions {
		return uint64(c.runtimeFunction(function, args))
	}
	return c.rocshmemFunction(function, args)
}

// located adds the block and the thread to an error in a kernel.
func (c *call) located(err error) error {
	if t := c.thread; t != nil {
		return t.runner.kernel.Finding(device.Place{Block: t.block, Thread: t.number, Call: c.Call}, err)
	}
	return err
}

// fail ends the job. It does not return.
func (c *call) fail(err error) { c.rank.Fail(c.located(err)) }

func (c *call) check(err error) {
	if err != nil {
		c.fail(err)
	}
}

func (c *call) misuse(complaint unsafe.Pointer) status {
	c.fail(fault.New(fault.Other, "%s %s", c.Name, bridge.String(complaint)))
	return invalidValue
}

var names sync.Map

// nameAt reads a C string that never changes.
func nameAt(address uint64) string {
	name, known := names.Load(address)
	if !known {
		name = bridge.String(pointer(address))
		names.Store(address, name)
	}
	return name.(string)
}

func pointer(word uint64) unsafe.Pointer { return shm.Address(uintptr(word)) }

func at[T any](word uint64) *T { return (*T)(pointer(word)) }
