package mpi

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func isThreadLevel(level int) bool {
	return slices.Contains([]int{abi.MPI_THREAD_SINGLE, abi.MPI_THREAD_FUNNELED, abi.MPI_THREAD_SERIALIZED, abi.MPI_THREAD_MULTIPLE}, level)
}

// harmless calls are commonly made from any thread, and no library minds.
var harmless = []string{"MPI_Comm_rank", "MPI_Comm_size", "MPI_Get_processor_name"}

// isAlwaysSafe reports whether the standard lets any thread call f at any time, though it has state to guard.
func (f *function) isAlwaysSafe() bool {
	return f.anytime && (strings.HasPrefix(f.name, "MPI_Info_") || strings.HasPrefix(f.name, "MPI_Error_"))
}

func (st *State) checkThread(f *function) {
	thread := st.native.Thread()
	switch {
	case f.anytime || slices.Contains(harmless, f.name):
	case st.threadLevel.Load() == abi.MPI_THREAD_SERIALIZED:
		st.checkSerialized(thread)
	case st.mainThread.Load() != int64(thread):
		st.rank.Survivable("thread-level", func() error {
			return fault.New(fault.Other, "%s is called by another thread than the one that initialised MPI", f.name).
				Advise("Ask MPI_Init_thread for MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE.")
		})
	}
}

func (st *State) checkSerialized(thread int) {
	r := st.rank
	if thread == st.lastCaller { // perhaps from a callback of its last call
		st.turn = job.Turn{}
	}
	st.lastCaller = thread
	if rival := r.TakeTurn(&st.turn); rival != 0 {
		r.Survivable("thread-level", func() error {
			return fault.New(fault.Other, "two threads of %s make calls at once under MPI_THREAD_SERIALIZED", r.Job.Name(r.ID)).
				With(r.Job.Side(r.ID, rival, "in another thread")).Advise("Hold a lock around every call, or ask MPI_Init_thread for MPI_THREAD_MULTIPLE.")
		})
	}
}
