package mpi_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestRightPrograms(t *testing.T) { testkit.RunCases(t, "testdata/right") }

func TestWrongPrograms(t *testing.T) { testkit.RunCases(t, "testdata/wrong") }

func TestHaloExample(t *testing.T) {
	t.Parallel()
	if result := testkit.Run(t, "-pes", "8", haloExample(t)); !result.OK() {
		t.Error(result)
	}
}

func TestProgramStartedAloneIsAJobOfOne(t *testing.T) {
	t.Parallel()
	file := testkit.Write(t, "alone.c", `#include <mpi.h>
#include <stdio.h>
int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("size %d", size);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}`)
	testkit.MustRun(t, "cc", "-o", file+".out", file)
	result := testkit.Wait(t, exec.Command(file+".out"))
	if result.Status != 66 || result.Stdout != "size 1" || !strings.Contains(result.Stderr, "simrun: deadlock") || !strings.Contains(result.Stderr, "alone.c:8") {
		t.Error(result)
	}
}

func TestLeakIsOneWarningWithItsLine(t *testing.T) {
	t.Parallel()
	file := testkit.Write(t, "leak.c", `#include <mpi.h>
int main(void) {
    MPI_Comm copy;
    MPI_Datatype kind;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Type_create_f90_integer(4, &kind);
    MPI_Finalize();
}`)
	result := testkit.Run(t, "-pes", "3", file)
	if strings.Count(result.Stderr, "simrun: warning:") != 1 || !result.Clean("leak.c:6") {
		t.Error(result)
	}
}

func TestFaultsMetInOtherLibraries(t *testing.T) { testkit.RunCases(t, "testdata/cases") }

// The program makes mistakes on purpose.
func TestCAnswersAsGoDoes(t *testing.T) {
	t.Parallel()
	inC := testkit.Run(t, "-pes", "2", "testdata/cached_answers.c")
	inGo := testkit.Run(t, "-pes", "2", "testdata/cached_answers.c", "threads")
	if diff := cmp.Diff(inGo.Stdout, inC.Stdout); diff != "" || !inC.OK("cached_answers.c:") || !inGo.OK("cached_answers.c:") {
		t.Errorf("-Go +C:\n%.2000s\n%s%s", diff, inGo.Stderr, inC.Stderr)
	}
}

func TestCExchangesAsGoDoes(t *testing.T) {
	for _, ranks := range []string{"1", "2", "3", "7"} {
		t.Run(ranks, func(t *testing.T) {
			t.Parallel()
			command := []string{"-pes", ranks, "testdata/hot_exchanges.c", ranks}
			inC, inGo := testkit.MustRun(t, command...), testkit.MustRun(t, append(command, "threads")...)
			if diff := cmp.Diff(inGo.Stdout, inC.Stdout); diff != "" || !inC.OK() {
				t.Errorf("-Go +C:\n%.2000s", diff)
			}
		})
	}
}

func TestMistakesAreNamedAfterCHasTakenOver(t *testing.T) {
	testkit.RunMistakes(t, "testdata/hot_mistakes.c")
}

func TestObjectWithoutHandlerBorrowsOneOnlyInAPlainRun(t *testing.T) {
	t.Parallel()
	file := testkit.Write(t, "borrow.c", `#include <mpi.h>
int main(void) {
    MPI_Comm copy;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Comm_size(copy, NULL);
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return code != MPI_ERR_ARG;
}`)
	if result := testkit.Run(t, file); !result.Clean("simrun: warning:", "borrow.c:7") {
		t.Error(result)
	}
	if result := testkit.Run(t, "-seed", "1", file); result.Status != 66 {
		t.Error(result)
	}
}

func TestChecksOfStrictRuns(t *testing.T) { testkit.RunCases(t, "testdata/strict", "-seed", "1") }

func TestWildCountsAreNamed(t *testing.T) { testkit.RunMistakes(t, "testdata/wild_counts.c") }
