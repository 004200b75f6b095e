package bridge_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// With the mode named, a case fails if its ranks become processes after all.
func TestRanksShareNothingInEitherMode(t *testing.T) {
	testkit.Need(t, "g++", "gfortran")
	const cases = "testdata/goroutines"
	t.Run("processes", func(t *testing.T) { testkit.RunCases(t, cases, "-mode", "process") })
	t.Run("goroutines", func(t *testing.T) { testkit.RunCases(t, cases, "-mode", "goroutine") })
	t.Run("one job after another", func(t *testing.T) {
		for _, file := range []string{"own_state.c", "own_state.cpp", "own_descriptors.c", "units.f90"} {
			testkit.RunCases(t, cases+"/"+file, "-mode", "goroutine", "-race", "-explore", "8")
		}
	})
}
