//go:build linux

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

// shared is a folder that any user may read, for what several tests use.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "simrun-test"); err == nil {
		err = os.Chmod(shared, 0o755)
	}
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(shared) }()
	m.Run()
}

var buildRank sync.Once

// rankProgram is testdata/rank.c, built.
func rankProgram(t testing.TB) string {
	path := filepath.Join(shared, "rank")
	buildRank.Do(func() {
		testkit.MustRun(t, "cc", "-Wall", "-Wextra", "-Werror", "-o", path, "testdata/rank.c")
		testkit.Run(t, "true") // builds every other library, so that no script sees the notice
	})
	return path
}

// userSettings are what the compilers and the go command need from outside a script.
func userSettings() []string {
	var settings []string
	for _, setting := range os.Environ() {
		if strings.HasPrefix(setting, "GO") || strings.HasPrefix(setting, "HOME=") || strings.HasPrefix(setting, "XDG_") {
			settings = append(settings, setting)
		}
	}
	return settings
}

// TestScripts runs testdata/script. Scripts find simrun and rank on the path, the repository in
// $ROOT, and Go's downloaded modules in $DOWNLOADS. Their command "exits N PROGRAM ARGS..." is exec
// with a demand for exit status N, "clean PROGRAM ARGS..." is exec for a job that must give no warning,
// and "needs PROGRAM..." is testkit.Need.
func TestScripts(t *testing.T) {
	t.Parallel()
	path := strings.Join([]string{filepath.Dir(testkit.Simrun(t)), filepath.Dir(rankProgram(t)), os.Getenv("PATH")}, ":")
	modules, err := exec.Command("go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	downloads := filepath.Join(strings.TrimSpace(string(modules)), "cache", "download")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, userSettings()...), testkit.Env(t)...)
			env.Vars = append(env.Vars, "PATH="+path, "ROOT="+testkit.Root(t), "DOWNLOADS="+downloads, "GOTRACEBACK=", "MPIEXEC_TIMEOUT=90")
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "clean": clean, "needs": needs},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "\ngoroutine ") {
		ts.Fatalf("standard error holds a Go stack dump")
	}
}

// clean lets compilers talk, and lets ranks be plain commands such as sh, which join no job.
func clean(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(args[0], args[1:]...))
	if stderr := ts.ReadFile("stderr"); strings.Count(stderr, "simrun: warning:") > strings.Count(stderr, "no rank ever joined the job") {
		ts.Fatalf("standard error holds a warning")
	}
}

func needs(ts *testscript.TestScript, _ bool, programs []string) {
	testkit.Need(ts.Value("t").(testing.TB), programs...)
}
