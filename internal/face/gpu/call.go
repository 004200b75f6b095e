// Package gpu binds the HIP and CUDA runtimes, rocSHMEM, NVSHMEM and NCCL to the engine.
package gpu

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A status is a hipError_t, a cudaError_t or an ncclResult_t.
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
	unsupportedLimit     status = 215 // = hipErrorUnsupportedLimit
	illegalState         status = 401 // = hipErrorIllegalState
	peerEnabled          status = 704 // = hipErrorPeerAccessAlreadyEnabled
	peerNotEnabled       status = 705 // = hipErrorPeerAccessNotEnabled
	launchFailure        status = 719 // = hipErrorLaunchFailure
	notInCapture         status = 900 // = hipErrorStreamCaptureUnsupported
	captureSpoilt        status = 901 // = hipErrorStreamCaptureInvalidated
	captureUnmatched     status = 903 // = hipErrorStreamCaptureUnmatched
	captureUnjoined      status = 904 // = hipErrorStreamCaptureUnjoined
	captureIsolated      status = 905 // = hipErrorStreamCaptureIsolation
	capturedEvent        status = 907 // = hipErrorCapturedEvent
	launchTooLarge       status = 720 // = hipErrorCooperativeLaunchTooLarge
)

// A handle stands for a stream, an event, a team or the like. None is used twice.
type handle uint64

// firstHandle is above the handles that the headers define.
const firstHandle = 0x100

// A State is all that the GPU libraries keep for one rank.
type State struct {
	native     *bridge.Rank
	mpi        *mpi.State
	starting   sync.Once
	rank       *job.Rank
	gpu        *device.Device
	lastHandle handle

	isCUDA bool // the program has used that spelling

	hosts       map[int]*host // by thread of the system
	peers       map[[2]int]bool
	limitValues map[int]int

	streams            map[handle]*device.Stream
	perThreadIsDefault bool
	events             map[handle]*event
	graphs             map[handle]*device.Graph
	ranges             map[handle]string
	virtual            virtualMemory
	quarantine         []device.Allocation
	communicators      map[handle]*communicator

	checker  *kernel.Checker // nil without -race
	program  *checkedProgram
	kernelOn map[int]*device.Kernel // the kernel that each of the hooks' threads is running

	self                *symmetric.PE // nil unless rocSHMEM or NVSHMEM is running
	starts              int           // that have yet to be finalized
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
	st.hosts, st.peers, st.limitValues = map[int]*host{}, map[[2]int]bool{}, map[int]int{}
	st.streams, st.events = map[handle]*device.Stream{}, map[handle]*event{}
	st.graphs, st.ranges, st.communicators = map[handle]*device.Graph{}, map[handle]string{}, map[handle]*communicator{}
	st.virtual = virtualMemory{map[handle]*pages{}, map[unsafe.Pointer]int{}, map[unsafe.Pointer]*mapping{}}
	st.kernelOn, st.teams, st.contexts = map[int]*device.Kernel{}, map[handle]team{}, map[handle]*symmetric.Context{}
	st.rank = st.native.Join()
	st.rank.Enter("", 0)
	st.rank.AllowAnyThread() // which also gives streams their processors
	var err error
	if st.gpu, err = device.New(st.rank, func(act func()) { st.native.Go(st.rank.InTurn(act)) }); err != nil {
		st.rank.Fail(err)
	}
	st.rank.On.Accessed.Listen(st.accessed)
	st.checkKernels()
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
	thread   *thread // nil on the host
	inStream bool    // the host has queued it, and its turn has come
}

// Serve runs a function for the host.
func (st *State) Serve(function int, caller uintptr, args *bridge.Args) uint64 {
	st.starting.Do(st.startDevice)
	c := call{State: st, Call: device.Call{Name: nameAt(args[0]), PC: caller}}
	st.rank.Enter(c.Name, c.PC)
	st.isCUDA = st.isCUDA || strings.HasPrefix(c.Name, "cu") || c.isNVSHMEM()
	result := c.run(function, args)
	st.rank.Leave()
	return result
}

func (c *call) run(function int, args *bridge.Args) uint64 {
	switch {
	case function < firstSymmetricFunction:
		return uint64(c.runtimeFunction(function, args))
	case function >= firstNCCLFunction:
		return uint64(c.ncclFunction(function, args))
	case args[3] >= streamUnit:
		return c.runOnStream(function, args)
	}
	return c.symmetricFunction(function, args)
}

// spell turns the names of HIP in a text into those that the program uses.
func (st *State) spell(text string) string {
	if st.isCUDA {
		return strings.NewReplacer("hipHostMalloc", "cudaMallocHost", "hip", "cuda").Replace(text)
	}
	return text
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
