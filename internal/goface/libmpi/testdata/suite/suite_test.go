package suite

import (
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestFailsInOneRank(t *testing.T) {
	simtest.Run(t, 2, func(t *simtest.T, world *sim.Comm) {
		if world.Rank() == 1 {
			t.Fatal("wrong")
		}
	})
}

func TestNeedsThree(t *testing.T) {
	simtest.Run(t, 3, func(t *simtest.T, _ *sim.Comm) { t.Error("it ran") })
}

func TestNeedsOne(t *testing.T) {
	simtest.Run(t, 1, func(t *simtest.T, world *sim.Comm) {
		if world.Size() != 1 {
			t.Error(world.Size())
		}
	})
}
