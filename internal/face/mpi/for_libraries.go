package mpi

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// What a library that stands on MPI needs of it, as rocSHMEM does.

func (st *State) callByName(name string, caller uintptr, args *bridge.Args) {
	st.serveInFull(slices.IndexFunc(functions[:], func(f function) bool { return f.name == name }), caller, args)
}

// Start initialises MPI unless the program has, and reports whether it did. Call it outside the rank.
func (st *State) Start(caller uintptr) bool {
	if st.initialized.Load() {
		return false
	}
	st.callByName("MPI_Init_thread", caller, &bridge.Args{0, 0, abi.MPI_THREAD_MULTIPLE, uint64(uintptr(unsafe.Pointer(&st.providedToLibrary)))})
	return true
}

// Finish finalizes MPI unless the program has. Call it outside the rank.
func (st *State) Finish(caller uintptr) {
	if !st.finalized.Load() {
		st.callByName("MPI_Finalize", caller, new(bridge.Args))
	}
}

// Communicator is what an MPI_Comm stands for, or nil.
func (st *State) Communicator(h uint64) *comm.Comm {
	if cm := st.communicators.find(handle(h)); cm != nil {
		return cm.Comm
	}
	return nil
}
