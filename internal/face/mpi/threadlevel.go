package mpi

import (
	"slices"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func isThreadLevel(level int) bool {
	return onlyMainThreadMayCall(level) || level == abi.MPI_THREAD_SERIALIZED || level == abi.MPI_THREAD_MULTIPLE
}

func onlyMainThreadMayCall(level int) bool {
	return level == abi.MPI_THREAD_SINGLE || level == abi.MPI_THREAD_FUNNELED
}

// harmless calls are commonly made from any thread, and no library minds.
var harmless = []string{"MPI_Comm_rank", "MPI_Comm_size", "MPI_Get_processor_name"}

// isAlwaysSafe reports whether the standard lets any thread call f at any time, though it has state to guard.
func (f *function) isAlwaysSafe() bool {
	return f.anytime && (strings.HasPrefix(f.name, "MPI_Info_") || strings.HasPrefix(f.name, "MPI_Error_"))
}

func (st *State) checkThread(f *function) {
	if st.mainThread.Load() != int64(syscall.Gettid()) && !slices.Contains(harmless, f.name) && !f.anytime {
		st.rank.Survivable("thread-level", func() error {
			return fault.New(fault.Other, "%s is called by another thread than the one that initialised MPI", f.name).
				Advise("Ask MPI_Init_thread for MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE.")
		})
	}
}
