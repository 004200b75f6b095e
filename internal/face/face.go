// Package face puts the native APIs together. Each has a folder of its own here.
package face

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/gpu"
	"github.com/simrun-hpc/simrun/internal/face/mpi"
	"github.com/simrun-hpc/simrun/internal/face/shmem"
)

// NewRank is [bridge.NewRank] with every face. Ranks that it makes share nothing but their job.
func NewRank(r *job.Rank) *bridge.Rank {
	native := bridge.NewRank(r)
	mpiState := mpi.NewState(native)
	native.Register(bridge.MPI, mpiState)
	native.Register(bridge.Fortran, mpi.Fortran{State: mpiState})
	native.Register(bridge.SHMEM, shmem.NewState(native))
	native.Register(bridge.HIP, gpu.NewState(native, mpiState))
	return native
}
