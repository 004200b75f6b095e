package bridge

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/memory"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

type heapLink struct { //c:heap
	find     uintptr `c:"uintptr_t (*)(uintptr_t address, intptr_t watchers, struct block *found)"`
	takeFree uintptr `c:"uintptr_t (*)(uintptr_t thread, struct heap_free *oldest)"`
	frees    uint64  // that have not been taken
}

// heapHooks is nil in a process without them.
var heapHooks *heapLink

// The registers that calls preserve, a bit for each of DWARF's numbers.
const preservedAmd64, preservedArm64 = 0xf048, 0x3ff80000 //c:core

// programMemory is the memory.Program of a native rank.
type programMemory struct {
	rank   *job.Rank
	stacks stacks
	call   int // whose stack is known
	stack  memory.Stack
	block  memory.Block
	free   memory.Free
}

func (p *programMemory) Stack() memory.Stack {
	if number := p.rank.CallNumber(); number == 0 || number != p.call {
		p.call, p.stack = number, memory.Stack{}
		if pc := p.rank.CallPC(); pc != 0 {
			s := p.stacks.current(pc)
			p.stack = memory.Stack{ReturnAddresses: s.returnAddresses, Bottoms: s.bottoms}
		}
	}
	return p.stack
}

// Registers knows none without the hooks, since only then does a call save them.
func (p *programMemory) Registers() func(frame, number int) (uint64, bool) {
	frames, preserved, framePointer := framesFrom(p.stacks.of.lastCrossing(), p.rank.CallPC()), preservedAmd64, 6
	if runtime.GOARCH == "arm64" {
		preserved, framePointer = preservedArm64, 29
	}
	if heapHooks == nil {
		preserved = 1 << framePointer
	}
	return func(frame, number int) (uint64, bool) {
		if frame+1 >= len(frames) || preserved>>number&1 == 0 {
			return 0, false
		}
		return frames[frame+1].saved[number%len(unwound{}.saved)], true
	}
}

func (*programMemory) Module(address uintptr) (string, uintptr) { return Module(address) }

func (p *programMemory) Block(address uintptr, watchers int) (memory.Block, memory.HeapState) {
	if heapHooks == nil {
		return memory.Block{}, 0
	}
	state := CallHelper(heapHooks.find, address, uintptr(watchers), uintptr(unsafe.Pointer(&p.block)))
	return p.block, memory.HeapState(state)
}

func (p *programMemory) TakeFree() (*memory.Free, bool) {
	var thread uintptr // any
	if g := p.stacks.of.guest; g != nil {
		thread = g.thread
	}
	return &p.free, p.takeFree(thread)
}

func (p *programMemory) takeFree(thread uintptr) bool {
	return heapHooks != nil && atomic.LoadUint64(&heapHooks.frees) > 0 && CallHelper(heapHooks.takeFree, thread, uintptr(unsafe.Pointer(&p.free))) != 0
}
