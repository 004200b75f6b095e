package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

// A strict run checks that a buffer stays within the C or C++ variable in which it begins.

// A frame that was not found has no top.
type frame struct{ bottom, top, returnAddress address } //c:mpi_call

// frames are those of a call's two buffers.
type frames struct{ of [2]frame } //c:mpi_call

func (st *State) checksVariables() bool { return st.offered != nil && st.offered.wantsFrames != 0 }

// frameOf finds the frame of one of the call's buffers, which has no top unless the buffer is on the
// stack. ok is false if the call came through the face of another language.
func (st *State) frameOf(start address) (holder frame, ok bool) {
	found := bridge.CallHelper(st.framesOfCall)
	if found == 0 {
		return frame{}, false
	}
	for _, f := range (*frames)(shm.Address(found)).of {
		if f.bottom <= start && start < f.top {
			holder = f
		}
	}
	return holder, true
}

func (st *State) overrunVariable(start address, size int) (source.Overrun, bool) {
	f, ok := st.frameOf(start)
	within := start
	if f.top != 0 {
		within = f.returnAddress
	}
	switch path, offset := bridge.Module(uintptr(within)); {
	case !ok || path == "":
		return source.Overrun{}, false
	case f.top != 0:
		return source.OverrunLocal(path, uint64(offset), int64(start-f.top), int64(size))
	default:
		return source.OverrunStatic(path, int64(offset), int64(size))
	}
}

func (st *State) checkVariable(start address, size int) {
	if size <= 0 || !st.checksVariables() {
		return
	}
	if v, overrun := st.overrunVariable(start, size); overrun {
		st.rank.Survivable("buffer-size", func() error {
			return fault.New(fault.Buffer, "a buffer of %s runs %d past the end of %q", finding.Count(size, "byte"), v.Excess, v.Name).
				Advise("The count times the datatype's size must fit the variable, even if less data arrives.")
		})
	}
}

// sized checks a buffer that is exchanged with a peer. A derived datatype may rightly span variables.
func (st *State) sized(b datatype.Buffer, peer int) datatype.Buffer {
	if st.checksVariables() && peer != comm.ProcNull && b.Count > 0 && b.Type.Predefined() {
		_, size := b.Span()
		st.checkVariable(address(uintptr(b.Base)), size)
	}
	return b
}

func (st *State) checkBlocks(blocks comm.Blocks, peers int) {
	blocks.First.Count *= peers
	st.sized(blocks.First, 0)
	for _, b := range blocks.List {
		st.sized(b, 0)
	}
}
