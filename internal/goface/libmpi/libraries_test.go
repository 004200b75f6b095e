//go:build linux && !mpi

package libmpi_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const (
	hydra   = "mpiexec.hydra -launcher fork -iface lo -hosts 127.0.0.1"
	prterun = "mpirun --map-by :OVERSUBSCRIBE --mca pml ob1 --mca btl self,sm"

	// isolate leaves a job only the loopback interface, and takes with it whatever processes and shared files remain.
	isolate = `exec unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc ` +
		`sh -c 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && "$@"' sh "$@"`
)

// A library is a real MPI, and the programs that were built for it.
type library struct {
	prefix, compiler, launcher string
	built                      string
}

func newLibrary(t *testing.T, variable, compiler, launcher string) *library {
	testkit.Need(t, "gcc", "unshare", "ip")
	return &library{testkit.Prefix(t, variable), compiler, launcher, t.TempDir()}
}

func (l *library) command(t *testing.T, limit time.Duration, name string, args ...string) testkit.Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "CC="+filepath.Join(l.prefix, "bin", l.compiler), "MPICH_CC=gcc", "OMPI_CC=gcc", "CGO_CFLAGS=-O2 -Wall -Werror",
		"FI_PROVIDER=shm", "UCX_TLS=self,sm", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	return testkit.Wait(t, cmd)
}

// build takes "build" or "test -c", and packages.
func (l *library) build(t *testing.T, verb string, packages ...string) {
	t.Helper()
	flags := []string{"-tags", "mpi", "-buildvcs=false", "-ldflags=-s", "-o", l.built}
	if result := l.command(t, 8*time.Minute, "go", slices.Concat(strings.Fields(verb), flags, packages)...); result.Status != 0 {
		t.Fatal(result)
	}
}

func (l *library) run(t *testing.T, ranks int, program string, args ...string) testkit.Result {
	t.Helper()
	launch := strings.Fields(l.launcher)
	launch[0] = filepath.Join(l.prefix, "bin", launch[0])
	return l.command(t, 2*time.Minute, "sh", slices.Concat([]string{"-c", isolate, "sh", "env", "LD_LIBRARY_PATH=" + filepath.Join(l.prefix, "lib")},
		launch, []string{"-n", fmt.Sprint(ranks), filepath.Join(l.built, program)}, args)...)
}

func TestMPICH(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, testkit.CondaVariable, "mpicc", hydra)
	l.examples(t, "ring", "pipeline")
	l.conformance(t, "TestPorts") // MPI_Open_port fails on shared memory alone, in C too
	l.endings(t)
	l.failingTests(t)

	l.launcher += " -genv MPIR_CVAR_NUM_CLIQUES 2" // two nodes, over which the symmetric heap is made differently
	if got := l.run(t, 4, "pe.test", "-rapid.seed=1", "-rapid.checks=5", "-test.timeout=100s"); got.Status != 0 {
		t.Error(got)
	}
}

func TestOpenMPI(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, testkit.OpenMPIVariable, "mpicc", prterun)
	l.examples(t, "ring", "pipeline")
	l.conformance(t, "TestSpawn|TestLaterHintsLeaveOthersAlone") // it reaches children only over a network, and drops these hints
	l.endings(t)
}

func TestTheStandardABI(t *testing.T) {
	t.Parallel()
	newLibrary(t, testkit.CondaVariable, "mpicc_abi", hydra).examples(t, "ring")
}

func (l *library) examples(t *testing.T, names ...string) {
	for _, example := range names {
		l.build(t, "build", "../../../examples/"+example)
		if got := l.run(t, 4, example); got.Status != 0 || got.Stdout != "ok\n" {
			t.Errorf("%s: %v", example, got)
		}
	}
}

// conformance runs the tests of the public packages that need no simulator, but for those that the library cannot pass.
func (l *library) conformance(t *testing.T, unfit string) {
	l.build(t, "test -c -vet=off", "../../../sim", "../../../window", "../../../pe")
	skip := regexp.MustCompile(`--- SKIP: (\w+)`)
	for program, flags := range map[string][]string{"sim.test": nil, "window.test": nil, "pe.test": {"-rapid.seed=1", "-rapid.checks=5"}} {
		got := l.run(t, 4, program, append(flags, "-test.v", "-test.timeout=100s", "-test.skip="+unfit)...)
		if got.Status != 0 || strings.Count(got.Stdout, "--- PASS") < 4*10 {
			t.Errorf("%s: %v", program, regexp.MustCompile(`(?m)^ *(===|--- PASS).*\n`).ReplaceAllString(got.String(), ""))
		}
		for _, skipped := range skip.FindAllStringSubmatch(got.Stdout, -1) {
			if !strings.Contains(skipped[1], "Node") {
				t.Errorf("%s was skipped, though it pretends no nodes", skipped[1])
			}
		}
	}
}

func (l *library) endings(t *testing.T) {
	const file = "testdata/endings/main.go"
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	l.build(t, "build", "./"+filepath.Dir(file))
	for _, c := range []struct {
		name           string
		status         int
		stdout, stderr string
	}{
		{"late output", 0, "the last rank's output\n", ""},
		{"late failure", 3, "the last rank's output\n", ""},
		{"one job fewer", 1, "", "all must run the same jobs"},
		{"exit through C", 0, "", ""},
		{"exit", 5, "", ""},
		{"fatal signal", 2, "", "SIGQUIT"},
		{"exit with 0", 66, "", "exited before its function returned"},
		{"nil pointer", 1, "", "rank 1 panicked: runtime error: invalid memory address"},
		{"panic in an operation", 1, "", "panicked: boom"},
		{"truncation", 66, "", "the library says"},
		{"gpu", 1, "", "the GPU is simulated"},
		{"timeout", 124, "", "still running"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := l.run(t, 2, "endings", c.name)
			if got.Status != c.status || !strings.Contains(got.Stdout, c.stdout) || !strings.Contains(got.Stderr, c.stderr) {
				t.Error(got)
			}
			if before, _, marked := strings.Cut(string(source), "// <- "+c.name); marked {
				if line := fmt.Sprintf("main.go:%d\n", strings.Count(before, "\n")+1); !strings.Contains(got.Stderr, line) {
					t.Errorf("%s is not named: %v", line, got)
				}
			}
		})
	}
}

func (l *library) failingTests(t *testing.T) {
	l.build(t, "test -c -vet=off", "./testdata/suite")
	got := l.run(t, 2, "suite.test", "-test.v")
	for text, count := range map[string]int{
		"--- FAIL: TestFailsInOneRank": 2, "rank 1: wrong": 1, "--- SKIP: TestNeedsThree": 2, "--- PASS: TestNeedsOne": 2,
	} {
		if got.Status != 1 || strings.Count(got.Stdout, text) != count {
			t.Errorf("%q should come %d times: %v", text, count, got)
		}
	}
}
