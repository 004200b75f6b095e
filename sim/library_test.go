//go:build mpi

package sim_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestBlockingCallsAllocateNothing(t *testing.T) {
	simtest.Run(t, 1, func(_ *simtest.T, world *sim.Comm) {
		data, result := []float64{1}, []float64{0}
		expect("allocations", testing.AllocsPerRun(100, func() {
			sim.Send(world, data, sim.NoRank, 0)
			sim.Recv(world, result, sim.NoRank, 0)
			sim.Sendrecv(world, data, 0, result, 0, 0)
			sim.Allreduce(world, data, result, sim.Sum)
			sim.AllreduceValue(world, 1, sim.Max)
			sim.Bcast(world, data, 0)
			world.Barrier()
		}), 0)
	})
}
