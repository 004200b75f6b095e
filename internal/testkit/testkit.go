// Package testkit lets a test go through the front door: it builds the simrun command, once for all
// test packages, and runs programs through it.
package testkit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "github.com/simrun-hpc/simrun"
)

const (
	// CondaVariable names a conda prefix that holds MPICH and mpi4py.
	CondaVariable = "SIMRUN_TEST_CONDA"
	// OpenMPIVariable names one that holds Open MPI and mpi4py.
	OpenMPIVariable = "SIMRUN_TEST_OPENMPI"
	// PETScVariable names one that holds petsc4py.
	PETScVariable = "SIMRUN_TEST_PETSC"
	// cacheVariable moves the folder in which the tests keep simrun and its cache.
	cacheVariable = "SIMRUN_TEST_CACHE"

	// NoHooks is from the warning that -race gives for a program that was not compiled for it.
	NoHooks = "but not plain loads and stores"
	// mayNotRepeat ends a notice that says nothing against the program: a busy machine can give it to any seeded run.
	mayNotRepeat = "this run may not repeat"

	// runLimit leaves room for a run that first has to build the libraries on a busy machine.
	runLimit = 8 * time.Minute
)

// A checkout is this copy of the repository, built.
type checkout struct{ root, binary, cache string }

var built = sync.OnceValues(func() (c checkout, err error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return c, err
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return c, err
	}
	c.root, c.cache = filepath.Dir(strings.TrimSpace(string(goMod))), cmp.Or(os.Getenv(cacheVariable), filepath.Join(user, "simrun-tests"))
	dir := filepath.Join(c.cache, "checkouts", fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.root))))
	c.binary = filepath.Join(dir, "simrun")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return c, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return c, err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return c, err
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-race=false", "-o", c.binary, "./cmd/simrun")
	build.Dir = c.root
	if output, err := build.CombinedOutput(); err != nil {
		return c, fmt.Errorf("%w\n%s", err, output)
	}
	return c, nil
})

func mustBuild(t testing.TB) checkout {
	t.Helper()
	c, err := built()
	if err != nil {
		t.Fatalf("cannot build simrun: %v", err)
	}
	return c
}

// Simrun is the path of the built command. Run it with Env.
func Simrun(t testing.TB) string { return mustBuild(t).binary }

// Root is the folder that holds go.mod.
func Root(t testing.TB) string { return mustBuild(t).root }

// Env holds the settings that point simrun at the tests' own cache and hide the user's defaults.
func Env(t testing.TB) []string {
	flags := ""
	if asGoroutines(t) {
		flags = "-mode goroutine"
	}
	return []string{"SIMRUN_CACHE=" + mustBuild(t).cache, "SIMRUN_FLAGS=" + flags, "SIMRUN_CFLAGS=", "MPIEXEC_TIMEOUT="}
}

// Command prepares a run of simrun, for a test that sets its folder, input or environment.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary := Simrun(t)
	ctx, cancel := context.WithTimeout(context.Background(), runLimit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), Env(t)...), 5*time.Second
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Status         int
	Stdout, Stderr string
}

func (r Result) String() string {
	return fmt.Sprintf("exit status %d\nstandard output:\n%s\nstandard error:\n%s", r.Status, r.Stdout, r.Stderr)
}

// A report is a line of standard error, with the indented lines below it.
var report = regexp.MustCompile(`.+(\n .*)*`)

// Clean reports whether the status is 0 and standard error is empty. If warnings are given, it must
// hold each of them instead, and no report that has none of them.
func (r Result) Clean(warnings ...string) bool {
	for _, text := range report.FindAllString(r.Stderr, -1) {
		if !strings.Contains(text, mayNotRepeat) && !slices.ContainsFunc(warnings, func(warning string) bool { return strings.Contains(text, warning) }) {
			return false
		}
	}
	return r.Status == 0 && !slices.ContainsFunc(warnings, func(warning string) bool { return !strings.Contains(r.Stderr, warning) })
}

// OK is Clean for a program whose last line of output must be "ok".
func (r Result) OK(warnings ...string) bool {
	return r.Clean(warnings...) && strings.HasSuffix("\n"+r.Stdout, "\nok\n")
}

func (r Result) namesLine(file string, line int) bool {
	return regexp.MustCompile(fmt.Sprintf(`%s:%d\b`, regexp.QuoteMeta(filepath.Base(file)), line)).MatchString(r.Stderr)
}

var buildNotice = regexp.MustCompile(`(?m)^simrun: building .*\n`)

// Wait runs any command to its end. The notice of a first build is left out of the result.
func Wait(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	result := Result{cmd.ProcessState.ExitCode(), stdout.String(), buildNotice.ReplaceAllString(stderr.String(), "")}
	if asGoroutines(t) {
		result.Stderr = modeNotice.ReplaceAllString(result.Stderr, "")
	}
	return result
}

// Run runs simrun to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Wait(t, Command(t, args...))
}

// MustRun is Run for a command that must be clean.
func MustRun(t testing.TB, args ...string) Result {
	t.Helper()
	result := Run(t, args...)
	if !result.Clean() {
		t.Fatalf("simrun %s: %v", strings.Join(args, " "), result)
	}
	return result
}

// Write puts a file in a new temporary folder, and returns its path.
func Write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Missing skips a test that lacks something, except in CI, where it fails.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Need is Missing unless the programs are on the path.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program)
		}
	}
}

// Conda is the prefix that holds MPICH and mpi4py, or else Missing.
func Conda(t testing.TB) string {
	t.Helper()
	return Prefix(t, CondaVariable)
}

// Prefix is the conda prefix that a variable names, or else Missing.
func Prefix(t testing.TB, variable string) string {
	t.Helper()
	prefix := os.Getenv(variable)
	if prefix == "" {
		Missing(t, "a conda prefix as .ci/run installs it, named in "+variable)
	}
	return prefix
}
