package gpu

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// What the checker of kernels is shown of those that were built with -race.

const ( //c:runner
	fullLog = 4096
	// logRoom is for what is logged where Go cannot take over: the meetings of a round.
	logRoom    = fullLog + 64 + device.MaxThreadsPerBlock
	callPaths  = 1 << 14
	pathShift  = 48
	firstPath  = 1 // that of the kernel's own body
	slotMargin = 64 << 10
	slotBytes  = 2*slotMargin + device.MaxSharedBytes
)

// A callPath is the callers that a thread is in.
type callPath struct { //c:runner
	caller       uintptr
	outer, Depth uint32
}

// A sharedSlot begins the memory around a shared variable.
type sharedSlot struct { //c:runner
	start, bytes uintptr
	name, next   uint64
	dynamic      bool // it has a name once a kernel has declared it in a function
}

type argument struct { //c:hip_h =simrun_hip_argument
	name    uint64
	pointer uintptr
}

// checkedProgram is the kernel.Program of a rank.
type checkedProgram struct {
	*State
	c     cRuntime
	paths *[callPaths]callPath
}

func (st *State) checkKernels() {
	if st.native.HasHooks() {
		st.program = &checkedProgram{State: st}
		st.checker = kernel.Listen(st.rank, st.gpu, st.program)
	}
}

// beginsUnset reports whether new memory is to be filled with a pattern.
func (st *State) beginsUnset() bool {
	return st.checker != nil && !st.rank.Job.Allowed(finding.UnsetCheck)
}

func (p *checkedProgram) Spell(text string) string { return p.spell(text) }

func (p *checkedProgram) Stack(where uint64) []uintptr {
	stack := []uintptr{uintptr(where & (1<<pathShift - 1))}
	for path := uint32(where >> pathShift); path > firstPath; path = p.paths[path].outer {
		stack = append(stack, p.paths[path].caller)
	}
	return stack
}

// noteArguments runs while the launch's pointers are still named, and its callers on the stack.
func (r *runner) noteArguments() {
	if stack := r.rank.Face.Stack(r.c.boundAt, nil); len(stack) > 0 {
		r.callers = r.rank.SiteAt("launch", stack...)
	}
	for _, a := range unsafe.Slice(at[argument](uint64(r.c.arguments)), r.c.argumentCount) {
		r.arguments = append(r.arguments, kernel.Argument{Name: nameAt(a.name), Address: a.pointer})
	}
}

func (r *runner) beginCheck() {
	r.program.c, r.program.paths = r.c, at[[callPaths]callPath](uint64(r.exchange.paths))
	r.check = r.checker.Begin(r.kernel, kernel.Setup{WaveSize: r.waveSize(), Lockstep: !r.kernel.CUDA, Arguments: r.arguments, Callers: r.callers, Flagged: r.flagged, SharedAt: r.sharedAt})
}

func (r *runner) sharedAt(address uintptr) (kernel.Memory, bool) {
	for next := uint64(bridge.CallHelper(r.c.sharedSlots)); next != 0; next = at[sharedSlot](next).next {
		if slot := at[sharedSlot](next); address-uintptr(next) < slotBytes {
			m := kernel.Memory{Start: slot.start, Size: slot.bytes, Name: nameAt(slot.name)}
			if slot.dynamic {
				m.Size = uintptr(r.launch.sharedBytes)
			}
			return m, true
		}
	}
	return kernel.Memory{}, false
}

// showLog follows each step.
func (r *runner) showLog(b *device.Block) {
	if x := r.exchange; x.logged > 0 {
		actions := unsafe.Slice(at[kernel.Action](uint64(x.actions)), x.logged)
		x.logged = 0
		r.check.Saw(b, actions)
	}
}

// publish and learn bracket a call in which a block waits for others.
func (c *call) publish() {
	if c.checker != nil {
		c.checker.Publish()
	}
}

func (c *call) learn() {
	if c.checker != nil {
		c.checker.Learn()
	}
}
