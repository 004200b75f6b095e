package gpu

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/gpu/hipcc"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

// The variables of the device lie among those of the host, and a checked kernel has to tell them apart.

// A modulePart is what the loader has mapped of a program or a library, or a thread's own variables of one.
type modulePart struct { //c:runner
	start, bytes uintptr
	variables    bool // that all threads share
}

// variableNames lists what each file that was built with -race has declared for the device.
type variableNames struct { //c:runner
	names, next uint64
}

func (p *checkedProgram) IsOfDevice(variable kernel.Memory) bool {
	name := variable.Name[strings.LastIndexByte(variable.Name, ':')+1:]
	for next := p.c.variableNames; next != 0; next = at[variableNames](next).next {
		if slices.Contains(strings.Fields(nameAt(at[variableNames](next).names)), name) {
			return true
		}
	}
	return false
}

func (p *checkedProgram) Identify(address uintptr) (kernel.Memory, bool) {
	const word, page = 8, 4096
	if _, found := p.rank.Job.Segment.Find(shm.Address(address), 1); found { // as from MPI_Alloc_mem, which may well be pinned
		return kernel.Memory{Start: address &^ (page - 1), Size: page}, true
	}
	part := new(modulePart)
	if bridge.CallHelper(p.c.findModulePart, address, uintptr(unsafe.Pointer(part))) == 0 {
		return kernel.Memory{}, false
	}
	if !part.variables {
		return kernel.Memory{Start: part.start, Size: part.bytes}, true
	}
	if variable := variableAt(address); variable.Size > 0 {
		return variable, true
	}
	for distance := uintptr(1); distance <= 2*hipcc.GapBytes && address-distance >= part.start; distance++ {
		if before := variableAt(address - distance); p.IsOfDevice(before) {
			return before, true
		} else if before.Size > 0 {
			break
		}
	}
	return kernel.Memory{Start: address &^ (word - 1), Size: word}, true
}

// variableAt gives no size between variables.
func variableAt(address uintptr) kernel.Memory {
	path, offset := bridge.Module(address)
	if path == "" {
		return kernel.Memory{}
	}
	s := source.SymbolAt(path, uint64(offset))
	if strings.Contains(s.Name, hipcc.GapName) {
		return kernel.Memory{}
	}
	return kernel.Memory{Start: address - offset + uintptr(s.Start), Size: uintptr(s.Size), Name: s.Name}
}

// noteVariable has the checker follow a queued copy to or from a variable that no kernel has used yet.
func (st *State) noteVariable(r rows) {
	if _, allocated := st.gpu.Find(r.base); st.checker != nil && !allocated {
		if variable := variableAt(uintptr(r.base)); variable.Size > 0 {
			st.checker.Follow(variable)
		}
	}
}
