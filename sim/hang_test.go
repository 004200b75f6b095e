//go:build linux && !mpi

package sim_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// These run in other processes, since any busy goroutine of this one might yet end the wait.
func TestHangsOutsideCalls(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program, tests := filepath.Join(dir, "program"), filepath.Join(dir, "tests")
	for _, build := range [][]string{{"build", "-o", program, "./testdata/program"}, {"test", "-c", "-vet=off", "-o", tests, "./testdata/hangs"}} {
		if built := testkit.Wait(t, exec.Command("go", build...)); built.Status != 0 {
			t.Fatal(built)
		}
	}
	for _, mode := range []string{"goroutine", "process"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			got := testkit.Run(t, "-pes", "3", "-mode", mode, "-timeout", "60s", program, "channel")
			if got.Status != 66 || strings.Count(got.Stderr, "chan receive") != 2 || !strings.Contains(got.Stderr, "Comm.Barrier") {
				t.Error(got)
			}
			if got := testkit.Run(t, "-pes", "3", "-mode", mode, program, "timer"); !got.Clean() {
				t.Errorf("waits for timers: %v", got)
			}
		})
	}
	t.Run("input", func(t *testing.T) {
		t.Parallel()
		if got := testkit.Wait(t, exec.Command("sh", "-c", `sleep 2 | "$0" input`, program)); !got.Clean() {
			t.Error(got)
		}
	})
	t.Run("a thread of C's", func(t *testing.T) {
		t.Parallel()
		if got := testkit.Wait(t, exec.Command("go", "run", "./testdata/callback")); !got.Clean() {
			t.Error(got)
		}
	})
	t.Run("parallel tests", func(t *testing.T) {
		t.Parallel()
		got := testkit.Wait(t, exec.Command(tests, "-test.timeout=60s", "-test.parallel=2"))
		for _, once := range []string{"hangs_test.go:16\n", "hangs_test.go:25\n", "sync.Mutex.Lock", "chan send"} {
			if strings.Count(got.Stdout, "simrun: deadlock") != 2 || strings.Count(got.Stdout, once) != 1 {
				t.Errorf("%q should come once: %v", once, got)
			}
		}
	})
}
