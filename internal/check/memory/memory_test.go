package memory_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// kinds gives the kind of finding by the first word of a scenario's name.
var kinds = map[string]string{"type": "type-mismatch", "bounds": "buffer-size", "lifetime": "lifetime", "window": "window-memory", "unset": "unset-memory"}

func run(t *testing.T, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, append([]string{"-pes", "2", "-timeout", "120s"}, args...)...)
}

// scenarios runs each of a file's, but for those that are named, with a command.
func scenarios(t *testing.T, file string, command []string, unseen ...string) {
	if result := run(t, command...); !result.Clean() {
		t.Errorf("a false alarm\n%v", result)
	}
	testkit.Scenarios(t, file, func(t *testing.T, name string, require func(testkit.Result)) {
		if slices.Contains(unseen, name) {
			return
		}
		first, _, _ := strings.Cut(name, "_")
		result := run(t, slices.Concat(command, []string{name})...)
		if result.Status != 66 || !strings.Contains(result.Stderr, "-allow "+kinds[first]) || strings.Contains(result.Stderr, "simrun: race") ||
			strings.Contains(name, "temporary") != strings.Contains(result.Stderr, "compiler's temporary") ||
			strings.Contains(name, "extent") != strings.Contains(result.Stderr, "the datatype's extent") {
			t.Fatalf("want a finding of the kind %s\n%v", kinds[first], result)
		}
		require(result)
	})
}

func TestFaultsAndWhatLooksLikeThem(t *testing.T) {
	for file, compiler := range map[string]string{"mpi.c": "cc", "shmem.c": "cc", "classes.cpp": "c++", "arrays.f90": "gfortran"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, compiler)
			scenarios(t, "testdata/"+file, []string{"-race", "-seed", "1", "testdata/" + file})
		})
	}
}

func TestProgramOfAnotherABIWithoutHooks(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "mpich")
	testkit.MustRun(t, "cc", "-abi", "mpich", "-O2", "-pthread", "-o", program, "testdata/mpi.c")
	scenarios(t, "testdata/mpi.c", []string{"-seed", "2", program}, "bounds_of_local", "bounds_of_statuses", "bounds_of_text", "lifetime_of_parameter")
	if result := run(t, program, "unset_sum"); !result.Clean() {
		t.Errorf("a plain run checks nothing\n%v", result)
	}
}

func TestHarmlessMismatchesOnlyWarn(t *testing.T) { testkit.RunCases(t, "testdata/harmless.c") }

func TestAllowing(t *testing.T) {
	t.Parallel()
	if result := run(t, "-race", "-allow", "lifetime", "testdata/mpi.c", "lifetime_free"); result.Status != 0 || !strings.Contains(result.Stderr, "warning: MPI_Isend's buffer") {
		t.Errorf("want a warning\n%v", result)
	}
	if result := run(t, "-race", "-allow", "unset-memory", "testdata/mpi.c", "unset_sum"); !result.Clean() {
		t.Errorf("want zeros\n%v", result)
	}
}
