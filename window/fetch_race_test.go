//go:build !mpi

package window_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/window"
)

func TestFetchesInARowAreNoRace(t *testing.T) {
	err := sim.Run(func(world *sim.Comm) {
		counter := window.Allocate[int](world, 1)
		defer counter.Free()
		counter.LockAll()
		for range 3 {
			counter.FetchAndOp(1, 0, 0, sim.Sum)
		}
		counter.UnlockAll()
	}, sim.Ranks(2), sim.Race())
	if err != nil {
		t.Fatal(err)
	}
}
