package sim_test

import (
	"fmt"
	"reflect"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type body = func(t *simtest.T, world *sim.Comm)

func eachMode(t *testing.T, test func(t *testing.T, mode ...sim.Option)) {
	if backend.Simulated {
		t.Run("goroutines", func(t *testing.T) { test(t) })
	}
	t.Run("processes", func(t *testing.T) { test(t, simtest.Processes()) })
}

func inBothModes(t *testing.T, ranks int, run body, options ...sim.Option) {
	t.Parallel()
	eachMode(t, func(t *testing.T, mode ...sim.Option) {
		simtest.Run(testkit.Silent(t), ranks, run, append(mode, options...)...)
	})
	if backend.Simulated {
		t.Run("explored", func(t *testing.T) { simtest.Run(testkit.Silent(t), ranks, run, append(options, simtest.Explore(6))...) })
	}
}

// expect panics, so that it serves inside and outside simtest.
func expect[T any](what string, got, want T) {
	if !reflect.DeepEqual(got, want) {
		panic(fmt.Sprintf("%s: got %v, want %v", what, got, want))
	}
}

const propertyRanks = 4

// property searches for a failing scenario among goroutines, and runs some fixed ones among processes.
func property[S any](t *testing.T, scenarios *rapid.Generator[S], check func(world *sim.Comm, scenario S)) {
	t.Parallel()
	t.Run("processes", func(t *testing.T) {
		simtest.Run(testkit.Silent(t), propertyRanks, func(_ *simtest.T, world *sim.Comm) {
			for seed := range 25 {
				check(world, scenarios.Example(seed))
			}
		}, simtest.Processes())
	})
	if !backend.Simulated {
		return
	}
	t.Run("goroutines", rapid.MakeCheck(func(t *rapid.T) {
		scenario := scenarios.Draw(t, "scenario")
		options := []sim.Option{sim.Ranks(propertyRanks)}
		if seed := rapid.Uint64Range(0, 50).Draw(t, "seed, or 0 for none"); seed > 0 {
			options = append(options, sim.Seed(seed))
		}
		if err := sim.Run(func(world *sim.Comm) { check(world, scenario) }, options...); err != nil {
			t.Fatal(err)
		}
	}))
}
