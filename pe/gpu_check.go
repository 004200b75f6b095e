package pe

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// Read gives *from, as a load that the race checker sees. It checks device, shared and symmetric memory.
func Read[T any](t *Thread, from *T) T {
	if t.checked != nil {
		t.logAccess(kernel.Load, 0, unsafe.Pointer(from), unsafe.Sizeof(*from))
	}
	return *from
}

// Write sets *to, as a store that the race checker sees. For another block to read it, call [Thread.Fence] before raising a flag.
func Write[T any](t *Thread, to *T, value T) {
	if t.checked != nil {
		var marks kernel.Marks
		if size := unsafe.Sizeof(value); bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(to)), size), unsafe.Slice((*byte)(unsafe.Pointer(&value)), size)) {
			marks = kernel.Silent
		}
		t.logAccess(kernel.Store, marks, unsafe.Pointer(to), unsafe.Sizeof(value))
	}
	*to = value
}

// A checkedKernel is the program of a launch in a job that looks for races.
type checkedKernel struct {
	*device.Go
	rank    *goface.Rank
	checker *kernel.Checker
	launch  *kernel.Launch
	stream  int
	log     []kernel.Action
	opened  map[*device.Block]int // how many barriers
}

func (k *checkedKernel) Begin(running *device.Kernel) {
	k.Go.Begin(running)
	k.stream, k.opened = running.Stream.Number(), map[*device.Block]int{}
	k.launch = k.checker.Begin(running, kernel.Setup{WaveSize: 1, IsGo: true})
}

func (k *checkedKernel) Run(b *device.Block) (ended bool) {
	ended = k.Go.Run(b)
	if k.show(b); ended {
		k.launch.Retire(b)
		delete(k.opened, b)
	}
	return ended
}

func (k *checkedKernel) End() {
	k.launch.End()
	k.Go.End()
}

func (k *checkedKernel) show(b *device.Block) {
	k.rank.Thread = race.StreamThread(k.stream)
	k.launch.Saw(b, k.log)
	k.log = k.log[:0]
}

func (t *Thread) logAccess(act kernel.Act, marks kernel.Marks, address unsafe.Pointer, size uintptr) {
	const fullLog = 1024
	if t.polling || size == 0 {
		return
	}
	var pc [1]uintptr
	runtime.Callers(3, pc[:])
	k := t.checked
	k.log = append(k.log, kernel.Action{Address: uintptr(address), Where: uint64(pc[0]), Size: uint32(size), Thread: uint16(t.thread.Number), Act: act, Marks: marks})
	if len(k.log) >= fullLog {
		defer k.rank.QuickCall("").Leave()
		k.show(t.thread.Block)
	}
}

// passedBarrier logs it for the first thread to come out.
func (t *Thread) passedBarrier() {
	if k, b := t.checked, t.thread.Block; k != nil {
		if t.barriers++; t.barriers > k.opened[b] {
			k.opened[b], k.log = t.barriers, append(k.log, kernel.Action{Act: kernel.Barrier})
		}
	}
}

// A kernel may synchronize in ways that are not seen, so each of its calls counts as a fence, a signal and a wait.

func (t *Thread) beginCheckedCall() {
	if k := t.checked; k != nil {
		k.show(t.thread.Block)
		k.launch.Calling(t.thread.Block, t.thread.Number)
		k.checker.Learn()
	}
}

func (t *Thread) endCheckedCall() {
	if k := t.checked; k != nil && k.rank.Job.Failure() == nil {
		k.checker.Publish()
		k.launch.Returned()
		k.rank.Clocks.(*race.Checker).TellHost()
	}
}

// waitedUnseen follows a wait on plain memory, which anyone may have ended.
func (t *Thread) waitedUnseen() {
	if k := t.checked; k != nil {
		defer k.rank.QuickCall("").Leave()
		k.log = append(k.log, kernel.Action{Act: kernel.Hear, Thread: uint16(t.thread.Number)})
		k.show(t.thread.Block)
		k.rank.Clocks.(*race.Checker).LearnAll()
	}
}

// shared tells the checker of a block's new variable, which is known by its number.
func (t *Thread) shared(number int, start unsafe.Pointer, size int) {
	if k := t.checked; k != nil && size > 0 {
		defer k.rank.QuickCall("").Leave()
		k.launch.Share(t.thread.Block, kernel.Memory{Start: uintptr(start), Size: uintptr(size), Name: fmt.Sprintf("BlockShared #%d", number)})
	}
}

// goProgram is the kernel.Program of Go.
type goProgram struct{}

func (goProgram) Stack(where uint64) []uintptr { return []uintptr{uintptr(where)} }

func (goProgram) Identify(uintptr) (kernel.Memory, bool) { return kernel.Memory{}, true }

func (goProgram) IsOfDevice(kernel.Memory) bool { return true }

func (goProgram) Spell(text string) string {
	return strings.NewReplacer("__syncthreads", "Thread.Barrier", "__threadfence", "Thread.Fence", "hipStreamWaitEvent", "Stream.Await",
		"hipMemset or a copy within the device", "a copy").Replace(text)
}
