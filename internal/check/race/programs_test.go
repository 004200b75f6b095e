package race_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func check(t *testing.T, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, append([]string{"-pes", "3", "-timeout", "60s", "-race"}, args...)...)
}

func requireRaces(t *testing.T, result testkit.Result, count int) {
	t.Helper()
	if result.Status != 66 || strings.Count(result.Stderr, "simrun: race:") != count {
		t.Fatalf("want status 66 and %d races\n%v", count, result)
	}
}

func TestRacesAndTheirCures(t *testing.T) {
	for _, file := range []string{"testdata/mpi.c", "testdata/shmem.c"} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			testkit.Scenarios(t, file, func(t *testing.T, name string, require func(testkit.Result)) {
				for _, schedule := range [][]string{nil, {"-seed", "2"}} {
					result := check(t, append(schedule, file, name)...)
					requireRaces(t, result, 1)
					require(result)
				}
				for _, schedule := range [][]string{nil, {"-explore", "6"}} {
					if result := check(t, append(schedule, file, name, "fixed")...); !result.Clean() {
						t.Errorf("a false alarm\n%v", result)
					}
				}
			})
		})
	}
}

// CMake names the OpenMP runtime when it links, and conda has LLVM's stand in for gcc's.
func TestOpenMPRuntimeThatIsNamed(t *testing.T) {
	conda, object := filepath.Join(testkit.Prefix(t, testkit.PETScVariable), "lib"), filepath.Join(t.TempDir(), "mpi.o")
	archer := "OMP_TOOL_LIBRARIES=" + conda + "/libarcher.so.bak" // which conda may rename, so that libomp finds it
	testkit.MustRun(t, "cc", "-race", "-fopenmp", "-c", "-o", object, "testdata/mpi.c")
	for _, runtime := range [][]string{{"-lgomp"}, {conda + "/libomp.so", "-Wl,-rpath," + conda}} {
		program := filepath.Join(t.TempDir(), "program")
		testkit.MustRun(t, append([]string{"cc", "-race", "-Wl,--as-needed", "-o", program, object}, runtime...)...)
		requireRaces(t, check(t, program, "openmp_thread"), 1)
		for _, name := range []string{"openmp_thread", "openmp_region"} {
			if result := check(t, "-x", archer, program, name, "fixed"); result.Status != 0 || result.Stderr != "" {
				t.Errorf("want silence with %s\n%v", runtime[0], result)
			}
		}
		requireRaces(t, check(t, program, "openmp_region"), 1)
	}
}

func TestFortranStoresAreSeen(t *testing.T) {
	testkit.Need(t, "gfortran")
	testkit.RunCases(t, "testdata/origin.f90")
}

func TestAtomicsOfEverySize(t *testing.T) { testkit.RunCases(t, "testdata/atomics.c") }

func TestProgramWithoutHooks(t *testing.T) {
	program := filepath.Join(t.TempDir(), "plain")
	testkit.MustRun(t, "cc", "-fopenmp", "-o", program, "testdata/mpi.c")

	between := check(t, program, "two_puts")
	requireRaces(t, between, 1)
	if strings.Count(between.Stderr, "not plain loads and stores") != 1 {
		t.Errorf("want one line on what is not checked\n%v", between)
	}
	if result := check(t, program, "load_in_epoch"); !result.Clean(testkit.NoHooks) {
		t.Errorf("a load cannot be seen\n%v", result)
	}
	changed := check(t, program, "send_buffer_reused")
	if requireRaces(t, changed, 1); !strings.Contains(changed.Stderr, "was changed before its operation was complete") {
		t.Errorf("want a changed buffer\n%v", changed)
	}
}

func TestAllowedRaceIsAWarning(t *testing.T) {
	result := check(t, "-allow", "race", "testdata/mpi.c", "two_puts")
	if result.Status != 0 || strings.Count(result.Stderr, "simrun: warning: two ranks write the same bytes") != 1 {
		t.Errorf("want status 0 and one warning\n%v", result)
	}
}

// As BLACS does, rank 0 sends from the buffer that awaits the answer.
func TestAllowedOverlapIsNoRace(t *testing.T) {
	file := testkit.Write(t, "answer.c", `#include <mpi.h>
int main(void) {
    int rank, value = 0;
    MPI_Request answer = MPI_REQUEST_NULL;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &answer);
    if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank < 2) MPI_Send(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&answer, MPI_STATUS_IGNORE);
    MPI_Finalize();
}`)
	if result := check(t, file); result.Status != 66 || !strings.Contains(result.Stderr, "-allow overlap") {
		t.Error(result)
	}
	if result := check(t, "-allow", "overlap", file); result.Status != 0 || !strings.Contains(result.Stderr, "simrun: warning") {
		t.Error(result)
	}
}

func TestRaceIsReportedAfterAnyNumberOfWarnings(t *testing.T) {
	file := testkit.Write(t, "noisy.c", `#include <mpi.h>
int main(void) {
    int rank, data[3] = {0}, *base;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
`+strings.Repeat("MPI_Allreduce(data, data + 1, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);\n", 300)+`
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
}`)
	result := check(t, "-allow", "overlap", file)
	requireRaces(t, result, 1)
	if strings.Count(result.Stderr, "the rest are not shown") != 1 {
		t.Error(result)
	}
}
