// Package gpu binds the HIP runtime and rocSHMEM to the engine.
package gpu

import (
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A status is a hipError_t.
type status uint64

const (
	success              status = 0
	invalidValue         status = 1
	outOfMemory          status = 2
	invalidConfiguration status = 9
	invalidPitch         status = 12
	invalidDirection     status = 21
	invalidDevice        status = 101
	invalidHandle        status = 400
	notReady             status = 600
	alreadyRegistered    status = 712
	notRegistered        status = 713
	launchTooLarge       status = 720
)

// A handle stands for a stream, an event, a team or a context. None is used twice.
type handle uint64

// firstHandle is above the handles that the headers define.
const firstHandle = 0x100

// The process's one device.
var (
	starting   sync.Once
	rank       *job.Rank
	gpu        *device.Device
	lastHandle handle = firstHandle
	names      sync.Map
)

func start() {
	rank = bridge.Rank()
	rank.Enter("", 0)
	rank.AllowAnyThread() // which also gives streams their processors
	var err error
	if gpu, err = device.New(rank, bridge.Go); err != nil {
		rank.Fail(err)
	}
	startChecking()
	// HIP has no finalize, so it never keeps the process from exiting.
	bridge.Begin()
	bridge.End()
	rank.Leave()
}

func newHandle() handle {
	lastHandle++
	return lastHandle
}

// A call is a call from the host, or from a thread of a kernel.
type call struct {
	device.Call
	thread *thread // nil on the host
}

// Call runs a function for the host.
func Call(function int, caller uintptr, args *bridge.Args) uint64 {
	starting.Do(start)
	c := call{Call: device.Call{Name: nameAt(args[0]), PC: caller}}
	rank.Enter(c.Name, c.PC)
	result := c.run(function, args)
	rank.Leave()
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
func (c *call) fail(err error) { rank.Fail(c.located(err)) }

func (c *call) check(err error) {
	if err != nil {
		c.fail(err)
	}
}

func (c *call) misuse(complaint unsafe.Pointer) status {
	c.fail(fault.New(fault.Other, "%s %s", c.Name, bridge.String(complaint)))
	return invalidValue
}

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
