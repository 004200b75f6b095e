package gpu

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// Why a step returned.
const ( //c:runner
	eventFinished = iota
	eventWaiting  // no thread can run until a parked call is tried again
	eventPolling  // threads keep reading memory; value is the fingerprint, when watching
	eventCall     // function, with args at address
	eventWatch    // the thread polled detail bytes at address, and saw value
	eventDrain    // the log or the race checker's queue is long, or others may wait for what is in it
	eventDiverged // value threads reached the barrier whose name is at address; otherThread did not
	eventSignal   // detail is the signal
	eventOverflow
	eventAssert // address is the condition's text
	eventShared // value bytes of shared memory are more than a block has
	eventNoMemory
)

type command uintptr

const ( //c:runner
	commandStart  command = iota // a new block, whose place is in index
	commandResume                // the one in block; parked calls are tried again
	commandReturn                // the call is over, with value
	commandEffect                // the same, and it changed something
	commandYield                 // the same, and the thread may be spinning on it
	commandPark                  // the call cannot finish yet
)

type exchange struct { //c:runner
	block                            uint64
	index                            [3]int
	watching                         bool
	thread                           int
	pc                               uintptr
	function, address, detail, value uint64
	otherThread                      int
	otherPC                          uintptr
	otherName                        uint64
	early                            earlyReturn
	stray                            strayLane

	drawnWaves uint32 // 0 if they start in their own order
	waveOrder  [device.MaxThreadsPerBlock / warpSize]uint8

	unsetsShared bool
	logged       int
	actions      uintptr `c:"struct action *"`
	paths        uintptr `c:"struct call_path *"`
}

// An earlyReturn is the first barrier of a launch that opened without threads that had returned.
type earlyReturn struct { //c:runner
	arrived, thread, returned int // arrived is 0 while there is none
	pc                        uintptr
}

// A strayLane is the first of a launch to make a shuffle or vote with a mask that leaves it out.
type strayLane struct { //c:runner
	mask         uint64 // 0 while there is none
	thread, line int
	pc           uintptr
}

const stackBytes, warpSize = 256 << 10, 32 //c:runner

const ( //c:hip_h
	cooperativeLaunch = 1  // = SIMRUN_HIP_COOPERATIVE
	cudaLaunch        = 2  // = SIMRUN_HIP_CUDA
	checkedLaunch     = 4  // = SIMRUN_HIP_CHECKED
	boundShift        = 32 // = SIMRUN_HIP_BOUND_SHIFT
)

type launch struct { //c:hip_h =simrun_hip_launch
	grid, block [3]uint32
	sharedBytes int
	stream      handle
	flags       uint64
	kernel      [4]uint64 // its name comes first, and what releases its arguments last
	_           [2]uintptr
}

// cRuntime holds C's functions, and the named pointers of a checked launch.
type cRuntime struct { //c:runner
	open, step, close, sharedSlots, findModulePart, arguments, boundAt uintptr
	argumentCount                                                      int
	variableNames                                                      uint64
}

// A runner is the program of a HIP kernel. Its threads are fibers in C.
type runner struct {
	*State
	callers  job.Site // of a checked launch
	launch   launch
	c        cRuntime
	kernel   *device.Kernel
	exchange *exchange // the start of C's runner

	check     *kernel.Launch // nil unless it is checked
	arguments []kernel.Argument

	hasWarned, hasWarnedOfMask bool
	atGrid, gridMeetings       int // the blocks at a barrier of the grid, and how many such have opened
}

// blockState is what Go keeps of a block that has stopped at least once.
type blockState struct {
	address uint64
	// collectives holds those that are under way, by the thread that called.
	collectives  map[int]job.Condition
	gridMeetings int // that it has come to
	waitsForGrid bool
}

// A thread is the thread of a kernel that is making a call.
type thread struct {
	runner *runner
	block  *device.Block
	number int
	reply  command
}

func dimOf(size [3]uint32) device.Dim {
	return device.Dim{X: int(size[0]), Y: int(size[1]), Z: int(size[2])}
}

func (c *call) submit(cLaunch, table unsafe.Pointer) status {
	c.symmetricHeap.Advance()
	r := &runner{State: c.State, launch: *(*launch)(cLaunch), c: *(*cRuntime)(table)}
	l := &r.launch
	if r.isChecked() {
		r.noteArguments()
	}
	shape := device.Shape{Grid: dimOf(l.grid), Block: dimOf(l.block), SharedBytes: l.sharedBytes, Cooperative: l.flags&cooperativeLaunch != 0, CUDA: l.flags&cudaLaunch != 0}
	if bound := int(l.flags >> boundShift); bound > 0 && c.gpu.Check(shape) == nil && shape.Block.Count() > bound {
		return c.refuseLaunch(nameAt(l.kernel[0]), shape, bound)
	}
	return c.onStream(l.stream, func(s *device.Stream) status {
		if s.Capturing() { // the graph needs the arguments again
			l.kernel[len(l.kernel)-1] = 0
		}
		switch err := s.Launch(c.Call, nameAt(l.kernel[0]), shape, r); {
		case err == nil:
			return success
		case errors.Is(err, device.ErrShape):
			return invalidConfiguration
		case errors.Is(err, device.ErrTooLarge):
			return launchTooLarge
		}
		return invalidValue
	})
}

func (r *runner) isChecked() bool { return r.checker != nil && r.launch.flags&checkedLaunch != 0 }

func (r *runner) waveSize() int {
	if r.kernel.CUDA {
		return warpSize
	}
	return r.gpu.WaveSize
}

func (c *call) refuseLaunch(name string, shape device.Shape, bound int) status {
	c.rank.Rename("launch of kernel "+name, c.PC)
	c.rank.Warn("launch-bounds", func() error {
		return fault.New(fault.Arg, "kernel %s does not run: its blocks have %d threads, and its __launch_bounds__ allow %d", name, shape.Block.Count(), bound)
	})
	if shape.CUDA {
		return invalidValue
	}
	return launchFailure
}

// meetGrid is a block's part in a barrier of all blocks.
func (c *call) meetGrid() status {
	r, b := c.thread.runner, stateOf(c.thread.block)
	if !r.kernel.Cooperative {
		c.fail(fault.New(fault.Other, "kernel %s synchronizes its grid, and was not launched cooperatively", r.kernel.Name).
			Advise(c.spell("Launch it with hipLaunchCooperativeKernel.")))
	}
	if !b.waitsForGrid {
		c.publish()
		b.gridMeetings++
		if r.atGrid++; r.atGrid == r.kernel.Grid.Count() {
			r.atGrid, r.gridMeetings = 0, r.gridMeetings+1
		}
	}
	open := func() bool { return r.gridMeetings >= b.gridMeetings }
	if b.waitsForGrid = !open(); b.waitsForGrid {
		c.park(job.Until{Holds: open, Reason: func() job.Reason {
			return job.Reason{Detail: fmt.Sprintf("with %d of the %d blocks", r.atGrid, r.kernel.Grid.Count())}
		}})
	} else {
		c.learn()
		c.reply(commandEffect)
	}
	return success
}

// Begin counts on a stream to stay on one thread, since fibers hold addresses of its thread-local variables.
func (r *runner) Begin(k *device.Kernel) {
	r.kernel, r.kernelOn[r.rank.Thread] = k, k
	r.atGrid, r.gridMeetings = 0, 0
	var checked uintptr
	if r.isChecked() {
		checked = 1
	}
	if r.exchange = at[exchange](uint64(bridge.CallHelper(r.c.open, uintptr(unsafe.Pointer(&r.launch)), checked))); r.exchange == nil {
		r.outOfMemory()
	}
	if r.exchange.unsetsShared = r.isChecked() && r.beginsUnset(); r.isChecked() {
		r.beginCheck()
	}
}

// End releases the kernel's arguments. Built with earlier headers, that runs their destructors, which may make calls.
func (r *runner) End() {
	if r.check != nil {
		r.check.End()
	}
	r.rank.Outside(func() { bridge.Call(r.c.close, uintptr(unsafe.Pointer(r.exchange))) })
	delete(r.kernelOn, r.rank.Thread)
	if r.self != nil {
		r.symmetricHeap.kernels.Add(1)
	}
}

func (r *runner) outOfMemory() {
	r.rank.Fail(fault.Failed(fault.NoMem, "no memory is left for the threads of kernel %s", r.kernel.Name))
}

func (r *runner) step(next command) (event uintptr) {
	r.rank.Outside(func() {
		event = bridge.Trampoline(r.c.step, [6]uintptr{uintptr(unsafe.Pointer(r.exchange)), uintptr(next)})
	})
	return event
}

func stateOf(b *device.Block) *blockState {
	if b.State == nil {
		b.State = new(blockState)
	}
	return b.State.(*blockState)
}

// Run serves a block's requests until it ends or cannot go on.
func (r *runner) Run(b *device.Block) (ended bool) {
	x, next := r.exchange, commandStart
	x.index, x.watching = [3]int{b.Index.X, b.Index.Y, b.Index.Z}, r.kernel.Watching()
	if b.State != nil {
		x.block, next = stateOf(b).address, commandResume
	} else {
		r.drawWaves()
	}
	for {
		event := r.step(next)
		r.showLog(b)
		if x.early.arrived > 0 && !r.hasWarned {
			r.warnOfEarlyReturn(b)
		}
		if x.stray.mask != 0 && !r.hasWarnedOfMask {
			r.warnOfStrayLane()
		}
		switch event {
		case eventFinished:
			if r.check != nil {
				r.check.Retire(b)
			}
			return true
		case eventPolling:
			b.Spin(x.thread, x.pc, x.value)
			fallthrough
		case eventWaiting:
			stateOf(b).address = x.block
			return false
		case eventCall:
			next = r.serve(b)
		case eventWatch:
			r.kernel.Read(pointer(x.address), int(x.detail), x.value)
			fallthrough
		case eventDrain: // which coming back to the rank has done
			next = commandReturn
		default:
			r.report(event, b)
		}
	}
}

func (r *runner) drawWaves() {
	x := r.exchange
	order := r.kernel.Draw((r.kernel.Block.Count() + r.waveSize() - 1) / r.waveSize())
	x.drawnWaves = uint32(len(order))
	for i, wave := range order {
		x.waveOrder[i] = uint8(wave)
	}
}

// warnOfEarlyReturn never ends the job, since hardware lets such a barrier open. In CUDA that is promised.
func (r *runner) warnOfEarlyReturn(b *device.Block) {
	if r.hasWarned = true; r.kernel.CUDA {
		return
	}
	e := r.exchange.early
	barrier := device.Call{Name: "__syncthreads", PC: e.pc}
	r.rank.Rename(barrier.Name, barrier.PC)
	r.rank.Warn("early-return", func() error {
		return r.kernel.EarlyReturn(e.arrived, device.Place{Block: b, Thread: e.thread, Call: barrier}, device.Place{Block: b, Thread: e.returned})
	})
}

// warnOfStrayLane never ends the job, since many programs discard what such a lane gets.
func (r *runner) warnOfStrayLane() {
	r.hasWarnedOfMask = true
	s := r.exchange.stray
	r.rank.Rename("a shuffle or vote", s.pc)
	r.rank.Warn("lane-mask", func() error {
		return fault.New(fault.Arg, "the mask %#x on line %d leaves out its caller, thread %d of kernel %s, so the result is undefined", s.mask, s.line, s.thread, r.kernel.Name).
			Advise("Every lane that makes the call must be in its mask. Hardware may give another result than simrun does.")
	})
}

func (r *runner) serve(b *device.Block) command {
	x := r.exchange
	args := at[bridge.Args](x.address)
	t := thread{runner: r, block: b, number: x.thread, reply: commandReturn}
	c := call{State: r.State, Call: device.Call{Name: nameAt(args[0]), PC: x.pc}, thread: &t}
	defer c.reportBadPointer()
	r.rank.Rename(c.Name, c.PC)
	r.rank.Unyielding = true // the thread gives way to its block, and the kernel to other ranks
	if r.check != nil {
		r.check.Calling(b, x.thread)
		defer r.check.Returned()
	}
	x.value = c.run(int(x.function), args)
	r.rank.Unyielding = false
	return t.reply
}

// reportBadPointer, when deferred, adds the block and the thread to a fault on the user's pointer.
func (c *call) reportBadPointer() {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		c.fail(fault.New(fault.Buffer, "a pointer that was passed leads to memory that cannot be used, at %#x", cause.Addr()))
	default:
		panic(cause)
	}
}

// report ends the job for what stopped a thread.
func (r *runner) report(event uintptr, b *device.Block) {
	x, k := r.exchange, r.kernel
	if r.check != nil {
		r.check.Conclude()
	}
	place := device.Place{Block: b, Thread: x.thread, Call: device.Call{Name: "in kernel " + k.Name, PC: x.pc}}
	switch event {
	case eventDiverged:
		place.Call.Name = nameAt(x.address)
		other := device.Place{Block: b, Thread: x.otherThread, Call: device.Call{PC: x.otherPC}}
		if x.otherName != 0 {
			other.Call.Name = nameAt(x.otherName)
		}
		r.rank.Fail(k.Divergence(int(x.value), place, other))
	case eventSignal:
		r.rank.Fail(k.Fault(place, describeSignal(syscall.Signal(x.detail), x.address)))
	case eventOverflow:
		r.rank.Fail(k.Fault(place, "has a stack overflow", "A thread has 256 KiB of stack. Look for a large local array, or for recursion without end."))
	case eventAssert:
		r.rank.Fail(k.Fault(place, fmt.Sprintf("fails the assertion `%s`", nameAt(x.address))))
	case eventShared:
		r.rank.Fail(k.Fault(place, fmt.Sprintf("uses %d bytes of shared memory, and a block has %d", x.value, device.MaxSharedBytes),
			"The limit is for the __shared__ variables and the launch's dynamic bytes together."))
	case eventNoMemory:
		r.outOfMemory()
	}
}

func describeSignal(signal syscall.Signal, address uint64) string {
	switch signal {
	case syscall.SIGSEGV, syscall.SIGBUS:
		return fmt.Sprintf("touches memory that it cannot use, at %#x (%v)", address, signal)
	case syscall.SIGFPE:
		return "divides an integer by zero"
	case syscall.SIGABRT:
		return "aborts"
	}
	return fmt.Sprintf("traps (%v)", signal)
}
