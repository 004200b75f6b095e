package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// listShared adds the memory that other ranks can reach, or that lies in the segment.
func (st *State) listShared(all *[]job.Region) {
	for w := range st.windows.all {
		*all = w.AppendReachable(*all)
	}
	for start, block := range st.allocations {
		*all = append(*all, job.Region{Base: shm.Address(uintptr(start)), Size: block.size})
	}
}
