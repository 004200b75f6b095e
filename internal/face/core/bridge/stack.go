package bridge

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A Crossing is where a thread left the program for Go. It is zero for a thread that Go has started.
type Crossing struct { //c:host
	PC, SP, FP uintptr
}

// LastCrossing gives the calling thread's. The library sets it.
var LastCrossing = func() Crossing { return Crossing{} }

func (n *Rank) lastCrossing() Crossing {
	if n.guest != nil {
		return n.guest.crossing
	}
	return LastCrossing()
}

// An unwound frame begins at bottom, and runs on at pc.
type unwound struct { //c:core
	pc, bottom uintptr
	saved      [16]uint64 // the registers that calls preserve, at their numbers in DWARF modulo 16
}

// A knownStack is the thread's stack again as long as its return addresses lie in the same slots. Comparing them
// costs a hundredth of unwinding.
type knownStack struct{ returnAddresses, bottoms, slots []uintptr }

func (s *knownStack) isCurrent() bool {
	for i, slot := range s.slots {
		if wordAt(slot) != s.returnAddresses[i] {
			return false
		}
	}
	return true
}

func wordAt(address uintptr) uintptr { return *(*uintptr)(shm.Address(address)) }

type stackKey struct{ pc, sp uintptr }

// stacks holds the latest stacks at each call and depth.
type stacks struct {
	of     *Rank
	mutex  sync.Mutex
	recent map[stackKey][]*knownStack
}

// Stack is the native frames, and then those of a language that has a locator.
func (p *program) Stack(pc uintptr, stack []uintptr) []uintptr {
	if pc != 0 {
		if stack = append(stack, p.stacks.current(pc).returnAddresses...); len(stack) == 0 {
			return nil
		}
	}
	return located(stack, job.MaxStack)
}

func (c *stacks) current(pc uintptr) *knownStack {
	const maxRecent, maxKeys = 32, 1 << 14
	from := c.of.lastCrossing()
	if from.SP == 0 {
		return new(knownStack)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := stackKey{pc, from.SP}
	recent := c.recent[key]
	if i := slices.IndexFunc(recent, (*knownStack).isCurrent); i >= 0 {
		return recent[i]
	}
	s := unwind(from, pc)
	if len(s.slots) > 0 && !slices.Contains(s.slots, 0) {
		if c.recent == nil || len(c.recent) > maxKeys {
			c.recent = map[stackKey][]*knownStack{}
		}
		c.recent[key] = slices.Insert(recent[:min(len(recent), maxRecent-1)], 0, s)
	}
	return s
}

var unwindings = sync.Pool{New: func() any { return new([job.MaxStack]unwound) }}

func unwindFrom(from Crossing, most int) []unwound {
	frames := unwindings.Get().(*[job.MaxStack]unwound)
	defer unwindings.Put(frames)
	return slices.Clone(frames[:CallHelper(unwinder, from.PC, from.SP, from.FP, uintptr(unsafe.Pointer(frames)), uintptr(most))])
}

// framesFrom gives the callee of the frame at pc, and all outside it. There are none if pc is another thread's.
func framesFrom(from Crossing, pc uintptr) []unwound {
	frames := unwindFrom(from, job.MaxStack)
	if i := slices.IndexFunc(frames, func(f unwound) bool { return f.pc == pc }); i > 0 {
		return frames[i-1:]
	}
	return nil
}

func unwind(from Crossing, pc uintptr) *knownStack {
	s, frames := new(knownStack), framesFrom(from, pc)
	for i := 1; i < len(frames); i++ {
		s.returnAddresses, s.bottoms = append(s.returnAddresses, frames[i].pc), append(s.bottoms, frames[i].bottom)
		s.slots = append(s.slots, slotOf(frames[i], frames[i-1]))
	}
	return s
}

// slotOf finds where a frame's callee keeps the return address, or gives 0. That is at the callee's top on x86-64,
// and near either end on arm64.
func slotOf(caller, callee unwound) uintptr {
	const word, near = unsafe.Sizeof(uintptr(0)), 24
	for step := uintptr(0); step < near*word && callee.bottom+step < caller.bottom; step += word {
		for _, slot := range [...]uintptr{caller.bottom - word - step, callee.bottom + step} {
			if wordAt(slot) == caller.pc {
				return slot
			}
		}
	}
	return 0
}
