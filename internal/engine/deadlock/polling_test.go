package deadlock_test

import (
	"bufio"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const polls = "testdata/polls.c"

func run(t *testing.T, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, slices.Concat([]string{"-pes", "2"}, args)...)
}

func TestEndlessPollsAreDeadlocks(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 can be stepped")
	}
	testkit.Need(t, "gfortran")
	for _, file := range []string{polls, "testdata/polls_shmem.c", "testdata/polls.f90"} {
		testkit.Scenarios(t, file, func(t *testing.T, name string, require func(testkit.Result)) {
			for _, flags := range []string{"-timeout 60s", "-timeout 60s -race -seed 2"} {
				result := run(t, append(strings.Fields(flags), file, name)...)
				if require(result); result.Status != 66 || !strings.Contains(result.Stderr, "simrun: deadlock") {
					t.Errorf("%s: want a deadlock\n%v", flags, result)
				}
			}
		})
	}
}

func TestPollsThatEndAreNoDeadlocks(t *testing.T) {
	for _, name := range []string{"work", "wtime", "coarse_clock", "count_on_the_heap", "count_in_the_window", "count_in_another_rank", "alarm", "thread", "file"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if result := run(t, "-timeout", "120s", polls, name); result.Status != 0 { // a busy machine may draw the warning
				t.Error(result)
			}
		})
	}
}

func TestPollThatCountsForEverIsWarnedOf(t *testing.T) {
	t.Parallel()
	cmd := testkit.Command(t, "-pes", "2", "-timeout", "120s", polls, "count_for_ever")
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start simrun")
	}
	defer func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() }()
	var text string
	for lines := bufio.NewScanner(stderr); !strings.Contains(text, "-allow polling") && lines.Scan(); {
		text += lines.Text() + "\n"
	}
	if !strings.Contains(text, "simrun: warning:") || !strings.Contains(text, "MPI_Iprobe from rank 1, tag 9") || strings.Contains(text, "timeout") {
		t.Error(text)
	}
}
