package pe

import (
	"cmp"
	"math"
	"path"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A Dim is the size of a grid or a block, or a place in one. In a size, a Y or Z of 0 counts as 1.
type Dim struct{ X, Y, Z int }

func (d Dim) size() device.Dim { return device.Dim{X: d.X, Y: cmp.Or(d.Y, 1), Z: cmp.Or(d.Z, 1)} }

// Launch queues a kernel, which is called once for each thread of a grid of blocks. A block has at most 1,024 threads.
//
// The threads of one launch take turns, and give way only in the calls that take a [Thread]. So a thread
// must not wait for another on a channel or a mutex, or in a loop of its own: that is what [Thread.Until] is for.
func (s *Stream) Launch(grid, block Dim, kernel func(t *Thread)) {
	r := s.pe.rank
	defer r.Call("pe.Stream.Launch").Leave()
	if kernel == nil {
		r.Fail(fault.New(fault.Arg, "the kernel is nil"))
	}
	name := path.Base(runtime.FuncForPC(reflect.ValueOf(kernel).Pointer()).Name())
	var checked *checkedKernel
	threads := &device.Go{Body: func(t *device.Thread) { kernel(&Thread{pe: s.pe, thread: t, checked: checked}) }}
	var program device.Program = threads
	if checker := s.pe.gpu.checker; checker != nil {
		checked = &checkedKernel{Go: threads, rank: r, checker: checker}
		program = checked
	}
	if err := s.stream.Launch(s.pe.currentCall(), name, device.Shape{Grid: grid.size(), Block: block.size()}, program); err != nil {
		r.Fail(fault.New(fault.Arg, "%v", err))
	}
}

// A Thread is one thread of a kernel, until the kernel's function returns. It is an [Issuer] for its PE's
// default context: pass it to puts, gets, atomics and waits, and other threads run while it waits.
type Thread struct {
	pe     *PE
	thread *device.Thread
	calls  int

	checked  *checkedKernel // nil unless the job looks for races
	barriers int
	polling  bool
}

// Index is the thread's place in its block.
func (t *Thread) Index() Dim { return Dim(t.thread.Kernel.Block.At(t.thread.Number)) }

// Block is the block's place in the grid.
func (t *Thread) Block() Dim { return Dim(t.thread.Block.Index) }

// BlockSize is the size of every block.
func (t *Thread) BlockSize() Dim { return Dim(t.thread.Kernel.Block) }

// GridSize is the size of the grid, in blocks.
func (t *Thread) GridSize() Dim { return Dim(t.thread.Kernel.Grid) }

// Global numbers the threads of the whole grid from 0, block after block. X varies fastest.
func (t *Thread) Global() int {
	k, b := t.thread.Kernel, t.thread.Block.Index
	return (b.X+k.Grid.X*(b.Y+k.Grid.Y*b.Z))*k.Block.Count() + t.thread.Number
}

// Barrier waits until every thread of the block has come to this same call.
func (t *Thread) Barrier() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	t.thread.Barrier(device.Call{Name: "pe.Thread.Barrier", PC: pc[0]})
	t.passedBarrier()
}

// Until waits until done holds, while other threads and blocks run. done is called again and again, and
// must only read memory: with sync/atomic, if the host or another stream writes it.
func (t *Thread) Until(done func() bool) {
	t.polling = true
	for !done() {
		t.thread.Park(device.Call{Name: "pe.Thread.Until", PC: goface.UserPC()}, job.Until{
			Holds: done, Reason: func() job.Reason { return job.Reason{} },
		})
	}
	t.polling = false
	t.waitedUnseen()
}

// Fence is [PE.Fence] in a kernel.
func (t *Thread) Fence() {
	c := t.enter("pe.Thread.Fence")
	defer t.leave()
	t.check(c.Fence())
}

// Quiet is [PE.Quiet] in a kernel.
func (t *Thread) Quiet() {
	c := t.enter("pe.Thread.Quiet")
	defer t.leave()
	t.check(c.Quiet())
}

// BlockShared gives count elements that the threads of a block share, zeroed when the block starts. The nth
// call of every thread gives the same elements, so all must make the same calls. A block has 64 KiB.
func BlockShared[T any](t *Thread, count int) []T {
	size := max(int(unsafe.Sizeof(*new(T))), 1)
	bytes := max(min(count, math.MaxInt32), -1) * size
	value, err := t.thread.Shared(bytes, func(number int) any {
		made := make([]T, count)
		t.shared(number, unsafe.Pointer(unsafe.SliceData(made)), count*int(unsafe.Sizeof(*new(T))))
		return made
	})
	if err != nil {
		t.fail("pe.BlockShared", fault.New(fault.Count, "%v", err))
	}
	shared, same := value.([]T)
	if !same || len(shared) != count {
		t.fail("pe.BlockShared", fault.New(fault.Arg, "the threads of a block ask for different shared memory"))
	}
	return shared
}

func (t *Thread) enter(name string) *backend.Context {
	c := t.pe.enter(name)
	t.beginCheckedCall()
	return c
}

// callsPerTurn lets a thread loop over a test or an atomic until another thread acts.
const callsPerTurn = 64

func (t *Thread) leave() {
	r := t.pe.rank
	t.endCheckedCall()
	r.Leave()
	if t.calls++; t.calls%callsPerTurn == 0 && r.Job.Failure() == nil {
		t.thread.Yield(device.Call{PC: goface.UserPC()})
	}
}

func (t *Thread) check(err error) {
	if err != nil {
		t.pe.rank.Fail(t.thread.Kernel.Finding(t.thread.Place(t.pe.currentCall()), err))
	}
}

func (t *Thread) fail(name string, err error) {
	t.enter(name)
	defer t.leave()
	t.check(err)
}

func (t *Thread) wait(w *symmetric.Watch) {
	t.check(t.pe.engine.Prepare(w))
	for !w.Done() {
		call := t.pe.currentCall()
		t.endCheckedCall()
		t.pe.rank.Outside(func() { t.thread.Park(call, w) })
		t.beginCheckedCall()
	}
}
