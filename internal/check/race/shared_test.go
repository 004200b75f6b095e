package race_test

import (
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const sharedMemory = "testdata/shared.c"

func TestRacesThroughOtherRanksPointers(t *testing.T) {
	testkit.Scenarios(t, sharedMemory, func(t *testing.T, name string, require func(testkit.Result)) {
		result := check(t, "-explore", "2", sharedMemory, name)
		requireRaces(t, result, 1)
		require(result)
		requireClean(t, check(t, "-explore", "2", sharedMemory, name, "fixed"))
	})
}

func TestIdiomsOfSharedMemoryRaiseNoAlarm(t *testing.T) {
	for _, schedule := range [][]string{nil, {"-explore", "40"}} {
		requireClean(t, check(t, append(schedule, sharedMemory, "idioms")...))
	}
}

func TestMissingSyncCanBeAllowedAlone(t *testing.T) {
	result := check(t, "-allow", "window-sync", sharedMemory, "reader_does_not_sync")
	if result.Status != 0 || !strings.Contains(result.Stderr, "Call MPI_Win_sync after") {
		t.Errorf("want a warning\n%v", result)
	}
	requireRaces(t, check(t, "-allow", "window-sync", sharedMemory, "two_stores"), 1)
}
