package job_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const faults = "testdata/faults.c"

func command(t *testing.T, args ...string) *exec.Cmd {
	return testkit.Command(t, append([]string{"-pes", "4", "-timeout", "60s"}, args...)...)
}

func run(t *testing.T, status int, args ...string) testkit.Result {
	t.Helper()
	result := testkit.Wait(t, command(t, args...))
	if result.Status != status {
		t.Fatalf("simrun %q: want status %d\n%v", args, status, result)
	}
	return result
}

func requireOnce(t *testing.T, result testkit.Result, text string) {
	t.Helper()
	if strings.Count(result.Stderr, text) != 1 {
		t.Errorf("want %q once\n%v", text, result)
	}
}

func TestFaultsAndTheirCures(t *testing.T) {
	testkit.Scenarios(t, faults, func(t *testing.T, name string, require func(testkit.Result)) {
		switch kind, _, _ := strings.Cut(name, "_"); kind {
		case "hides":
			run(t, 0, faults, name)
			require(run(t, 66, "-explore", "20", faults, name))
		case "survived":
			warned := run(t, 0, faults, name)
			requireOnce(t, warned, "simrun: warning:")
			require(warned)
			found := run(t, 66, "-seed", "4", faults, name)
			require(found)
			_, advice, _ := strings.Cut(found.Stderr, "To pass this: -allow ")
			check, _, _ := strings.Cut(advice, "\n")
			run(t, 0, "-seed", "4", "-allow", check, faults, name)
		default:
			result := run(t, 66, faults, name)
			requireOnce(t, result, "simrun: "+kind+":")
			require(result)
		}
		if result := run(t, 0, faults, name, "fixed"); result.Stderr != "" {
			t.Errorf("a false alarm\n%v", result)
		}
		run(t, 0, "-explore", "6", faults, name, "fixed")
	})
}

// Now and then a rank is killed while it holds the schedule's lock.
func TestCancelledRunsLeaveNoLockBehind(t *testing.T) {
	t.Parallel()
	for range 25 {
		mark, cmd := filepath.Join(t.TempDir(), "mark"), command(t, "-explore", "20", faults, "busy")
		cmd.Env = append(cmd.Environ(), "BUSY_MARK="+mark)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for os.Remove(mark) != nil && cmd.Process.Signal(syscall.Signal(0)) == nil {
			time.Sleep(time.Millisecond)
		}
		_ = cmd.Process.Signal(syscall.SIGINT)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Fatalf("after an interrupt: %v", cmd.ProcessState)
		}
	}
}

func TestDeadlockLeadsWithItsCycle(t *testing.T) {
	result := run(t, 66, faults, "deadlock_of_receives")
	want := `simrun: deadlock: 2 ranks wait for each other, and 2 wait for them
  rank 0     MPI_Recv from rank 1, tag 0    receive               testdata/faults.c:11
  rank 1     MPI_Recv from rank 0, tag 0    receive               testdata/faults.c:11
               called from                  deadlock_of_receives  testdata/faults.c:16
               called from                  main                  testdata/faults.c:205
  ranks 2-3  MPI_Barrier on MPI_COMM_WORLD  deadlock_of_receives  testdata/faults.c:17
               called from                  main                  testdata/faults.c:205
`
	if !strings.HasSuffix(result.Stderr, want) {
		t.Errorf("want\n%s\n%v", want, result)
	}
}

func TestSeedRepeatsItsRun(t *testing.T) {
	outputs := map[string]bool{}
	for seed := range 20 {
		args := []string{"-seed", strconv.Itoa(seed), faults, "chatter"}
		first, second := run(t, 0, args...), run(t, 0, args...)
		// A machine that stops a rank for 100 ms breaks the promise, and the run then says so.
		if first.Stdout != second.Stdout && !strings.Contains(first.Stderr+second.Stderr, "may not repeat") {
			t.Errorf("seed %d gave\n%s\nand then\n%s", seed, first.Stdout, second.Stdout)
		}
		outputs[first.Stdout] = true
	}
	if len(outputs) < 10 {
		t.Errorf("20 seeds gave only %d schedules", len(outputs))
	}
}

func TestReplayLineShowsTheFailureAgain(t *testing.T) {
	explored := run(t, 66, "-explore=20", faults, "hides_wildcard_order")
	_, line, _ := strings.Cut(explored.Stderr, "Replay: ")
	replay := exec.Command("sh", "-c", line)
	replay.Env = command(t).Env
	story := regexp.MustCompile(`  It happens when:\n(    .*\n)+|  To keep it as a test: .*\n`) // which takes more than one run
	if again := testkit.Wait(t, replay); again.Status != 66 || !strings.HasSuffix(story.ReplaceAllString(explored.Stderr, ""), again.Stderr) {
		t.Errorf("%v\nwas replayed as\n%v", explored, again)
	}
}

func TestRankThatSpinsDoesNotHoldTheOthersUp(t *testing.T) {
	requireOnce(t, run(t, 0, "-seed", "1", faults, "spin"), "may not repeat")
}

func TestExploringShowsOneRunAndFeedsThemAll(t *testing.T) {
	cmd := command(t, "-explore", "5", faults, "echo")
	cmd.Stdin = strings.NewReader("a line\n")
	if result := testkit.Wait(t, cmd); result.Status != 0 || result.Stdout != "read a line\n" {
		t.Errorf("want the line once\n%v", result)
	}
}

func TestUnknownKindCannotBeAllowed(t *testing.T) {
	requireOnce(t, run(t, 2, "-allow", "deadlock", faults), `"deadlock" is not a kind that can be allowed`)
}

func TestHandlerGetsWhatAJobCanSurvive(t *testing.T) {
	run(t, 0, faults, "returned_errors")
	run(t, 0, "-explore", "4", faults, "returned_errors")
}

func TestExploringGivesANoticeOnce(t *testing.T) {
	result := run(t, 0, "-explore", "6", faults, "spin")
	if strings.Count(result.Stderr, "may not repeat") > 1 {
		t.Error(result)
	}
}
