//go:build !mpi

package sim_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestPrograms(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if built := testkit.Wait(t, exec.Command("go", "build", "-o", dir, "./testdata/program", "../examples/ring")); built.Status != 0 {
		t.Fatal(built)
	}
	program, ring := filepath.Join(dir, "program"), filepath.Join(dir, "ring")

	if alone := testkit.Wait(t, exec.Command(program, "nodes")); !alone.Clean() || alone.Stdout != "ranks: 1\nnodes: 1\n" {
		t.Errorf("without simrun: %v", alone)
	}
	if many := testkit.Run(t, "-pes", "10000", ring); !many.OK() {
		t.Errorf("a ring of 10000: %v", many)
	}
	for _, mode := range []string{"goroutine", "process"} {
		for _, c := range []struct {
			args           []string
			status         int
			stdout, stderr string
		}{
			{[]string{ring}, 0, "ok\n", ""},
			{[]string{"-explore", "20", ring}, 0, "ok\n", ""},
			{[]string{"-seed", "3", program, "spawn"}, 0, "ranks: 3\nchildren: 2\n", ""},
			{[]string{"-nodes", "3", program, "nodes"}, 0, "ranks: 3\nnodes: 3\n", ""},
			{[]string{program, "spawn"}, 0, "ranks: 3\nchildren: 2\n", ""},
			{[]string{"-no-dynamics", "not here", program, "spawn"}, 9, "ranks: 3\n", "Comm.Spawn is switched off: not here"},
			{[]string{program, "panic"}, 1, "ranks: 3\n", "panicked: boom"},
			{[]string{program, "deadlock"}, 66, "ranks: 3\n", "simrun: deadlock:"},
		} {
			got := testkit.Run(t, append([]string{"-pes", "3", "-mode", mode}, c.args...)...)
			once := strings.Count(got.Stderr, c.stderr) == 1 // for the empty text, this holds only of no output
			if got.Status != c.status || got.Stdout != c.stdout || !once {
				t.Errorf("%s %v: %v", mode, c.args, got)
			}
		}
		if got := testkit.Run(t, "-mode", mode, "-timeout", "300ms", program, "hang"); got.Status != 124 {
			t.Errorf("%s with a timeout: %v", mode, got)
		}
	}
}
