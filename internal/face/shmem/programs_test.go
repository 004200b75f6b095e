package shmem_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestRightPrograms(t *testing.T) { testkit.RunCases(t, "testdata/right") }

func TestRightProgramsUnderHostileSchedules(t *testing.T) {
	testkit.RunCases(t, "testdata/right", "-explore", "4")
}

func TestMistakesAreNamedWithTheirLines(t *testing.T) { testkit.RunMistakes(t, "testdata/wrong.c") }

func TestPrivateMemoryInACollectiveCanBeAllowed(t *testing.T) {
	t.Parallel()
	file := testkit.Write(t, "stack.c", `#include <shmem.h>
int main(void) {
    int one = 1, sum;
    shmem_init();
    shmem_sum_reduce(SHMEM_TEAM_WORLD, &sum, &one, 1);
    shmem_finalize();
    return sum != 3;
}`)
	result := testkit.Run(t, "-pes", "3", "-allow", "private-buffer", file)
	if strings.Count(result.Stderr, "simrun: warning:") != 1 || !result.Clean("stack.c:5") {
		t.Error(result)
	}
}

func build(t *testing.T, source string, flags ...string) string {
	program := filepath.Join(t.TempDir(), "program")
	testkit.MustRun(t, append([]string{"cc", "-o", program, source}, flags...)...)
	return program
}

func TestGlobalsAreSymmetric(t *testing.T) {
	for _, flags := range []string{"-fpie -pie", "-fno-pie -no-pie", "-s -Wl,-z,norelro"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			if result := testkit.Run(t, "-pes", "3", build(t, "testdata/globals.c", strings.Fields(flags)...)); !result.OK() {
				t.Error(result)
			}
		})
	}
}

// A seed turns the hot paths off.
func TestHotPathsAgreeWithGo(t *testing.T) {
	t.Parallel()
	program := build(t, "testdata/paths.c")
	for _, pes := range []string{"1", "2", "5"} {
		inC, inGo := testkit.Run(t, "-pes", pes, program), testkit.Run(t, "-pes", pes, "-seed", "1", program)
		if !inC.OK() || !inGo.OK() || inC.Stdout != inGo.Stdout {
			t.Errorf("with %s PEs, in C:\n%v\nin Go:\n%v", pes, inC, inGo)
		}
	}
}

func TestGlobalExitEndsEveryPE(t *testing.T) {
	t.Parallel()
	for _, status := range []int{0, 42} {
		result := testkit.Run(t, "-pes", "3", "testdata/ends.c", "exit", strconv.Itoa(status))
		if result.Status != status || strings.TrimSpace(result.Stdout) != "leaving" || strings.Contains(result.Stderr, "error") {
			t.Error(result)
		}
	}
}

func TestHeapSizeComesFromTheEnvironment(t *testing.T) {
	t.Parallel()
	fill := func(bytes string, settings ...string) testkit.Result {
		command := testkit.Command(t, "-pes", "2", "testdata/ends.c", "fill", bytes)
		command.Env = append(command.Environ(), settings...)
		return testkit.Wait(t, command)
	}
	for settings, bytes := range map[string]string{
		"SHMEM_SYMMETRIC_SIZE=3.1M": "3250586", "SMA_SYMMETRIC_SIZE=.5g": "536870912",
		"SHMEM_SYMMETRIC_SIZE=20kk SMA_SYMMETRIC_SIZE=1": "20480", "SHMEM_SYMMETRIC_SIZE=100": "100",
	} {
		if result := fill(bytes, strings.Fields(settings)...); !result.OK() {
			t.Errorf("%s: %v", settings, result)
		}
	}
	for _, size := range []string{"-1", "lots", "3x"} {
		result := fill("1", "SHMEM_SYMMETRIC_SIZE="+size)
		if result.Status != 1 || !strings.Contains(result.Stderr, fmt.Sprintf("SHMEM_SYMMETRIC_SIZE is %q", size)) {
			t.Error(result)
		}
	}
}

func TestExamples(t *testing.T) {
	for _, example := range []string{"histogram/histogram.c", "pipeline"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			if result := testkit.Run(t, "-pes", "6", filepath.Join(testkit.Root(t), "examples", example)); !result.OK() {
				t.Error(result)
			}
		})
	}
}
