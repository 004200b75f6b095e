package mpi_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func runChecked(t *testing.T, flags string, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, slices.Concat([]string{"-pes", "2", "-timeout", "60s"}, strings.Fields(flags), args)...)
}

func TestRulesOfCheckedRuns(t *testing.T) {
	const source = "testdata/rules.c"
	testkit.Scenarios(t, source, func(t *testing.T, name string, require func(testkit.Result)) {
		found, status := runChecked(t, "-seed 3", source, name), 66
		if strings.HasPrefix(name, "warn") {
			status = 0
		}
		if require(found); found.Status != status {
			t.Errorf("want status %d\n%v", status, found)
		}
		if result := runChecked(t, "-seed 3", source, name, "fixed"); !result.Clean() {
			t.Errorf("a false alarm\n%v", result)
		}
	})
}

func TestUnorderedThreadsAreNamedThoughTheyNeverMeet(t *testing.T) {
	const source = "testdata/threads.c"
	testkit.Scenarios(t, source, func(t *testing.T, name string, require func(testkit.Result)) {
		found := runChecked(t, "-race", source, name)
		if require(found); found.Status != 66 || !strings.Contains(found.Stderr, "two threads of rank") {
			t.Error(found)
		}
		if result := runChecked(t, "-race", source, name, "fixed"); !result.Clean() {
			t.Errorf("a false alarm\n%v", result)
		}
	})
}

func TestThreadsThatMeetAreNamedWithoutHooks(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "meet")
	testkit.MustRun(t, "cc", "-fopenmp", "-o", program, testkit.Write(t, "meet.c", `#include <mpi.h>
int main(void) {
    int provided, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp parallel num_threads(2)
    MPI_Barrier(MPI_COMM_WORLD);
}`))
	if result := runChecked(t, "-seed 1", program); result.Status != 66 || !strings.Contains(result.Stderr, "two threads of rank 0") {
		t.Error(result)
	}
}
