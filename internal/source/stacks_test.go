//go:build linux

package source_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// at is a pattern for a line of a stack: a function, and the line of a test program that ends with a comment.
func at(t *testing.T, function, file, comment string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	index := slices.IndexFunc(strings.Split(string(text), "\n"), regexp.MustCompile(`(//|#|!) `+comment+`$`).MatchString)
	if err != nil || index < 0 {
		t.Fatalf("no line of %s ends with %q (error: %v)", file, comment, err)
	}
	return fmt.Sprintf(`%s +\S*%s:%d`, function, file, index+1)
}

// requireStack wants the frames on lines that follow each other, and no further caller.
func requireStack(t *testing.T, result testkit.Result, frames ...string) {
	t.Helper()
	if stack := " " + strings.Join(frames, `\n +called from +`) + `\n  \S`; !regexp.MustCompile(stack).MatchString(result.Stderr + "  .") {
		t.Errorf("want the stack %s\n%v", stack, result)
	}
}

func tool(t *testing.T, dir string, command ...string) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
}

func TestStacksInCxx(t *testing.T) {
	t.Parallel()
	prefix, work := t.TempDir(), t.TempDir()
	library, program := filepath.Join(prefix, "libswap.so"), filepath.Join(work, "wrapped")
	testkit.MustRun(t, "cc", "-O2", "-shared", "-fPIC", "-o", library, "testdata/library.c")
	testkit.MustRun(t, "c++", "-O2", "-pthread", "-o", program, "testdata/wrapped.cpp", library)
	run := func(scenario string, flags ...string) testkit.Result {
		return testkit.Run(t, append(flags, "-pes", "2", program, scenario)...)
	}
	in := func(function, comment string) string { return at(t, function, "wrapped.cpp", comment) }
	receive := in("halo::Exchange::receive", "receive")

	result := run("deadlock")
	requireStack(t, result, receive, in("main", "left"))
	requireStack(t, result, receive, in("main", "right"))
	requireStack(t, run("recursion"), receive, in("descend", "bottom"), in("descend", "recursion"), in("main", "top"))
	requireStack(t, run("thread", "-timeout", "1"), receive, in("lambda", "thread"))
	requireStack(t, run("header"), receive, in("lambda", "each"), `std::for_each +stl_algo.h:\d+`, in("main", "each"))

	t.Run("a warning comes once for each of the user's lines", func(t *testing.T) {
		result := run("mismatch")
		requireStack(t, result, receive, in("main", "first receive"))
		requireStack(t, result, receive, in("main", "second receive"))
		if strings.Count(result.Stderr, "simrun: warning") != 2 {
			t.Errorf("want two warnings\n%v", result)
		}
	})

	t.Run("a pattern passes only what it matches", func(t *testing.T) {
		first := regexp.MustCompile(`wrapped.cpp:\d+`).FindString(in("", "first send"))
		requireStack(t, run("mismatch", "-seed", "4"), in("halo::Exchange::send", "send"), in("main", "first send"))
		requireStack(t, run("mismatch", "-seed", "4", "-allow", "type-mismatch:"+first), in("halo::Exchange::send", "send"), in("main", "second send"))
		for allowance, passes := range map[string]bool{"type-mismatch:Exchange::send": true, "type-mismatch:Exchange::sen": false, "overlap:Exchange::send": false} {
			if result := run("mismatch", "-seed", "4", "-allow", allowance); result.Clean() != passes {
				t.Errorf("-allow %s: %v", allowance, result)
			}
		}
	})

	t.Run("buffering", func(t *testing.T) {
		result := run("library", "-explore", "8")
		if result.Status != 66 || !strings.Contains(result.Stderr, "relies on buffering: -allow buffering:library_send\n") {
			t.Errorf("want a deadlock, and the way to pass it\n%v", result)
		}
		result = run("library", "-explore", "8", "-allow", "buffering:library_send")
		if result.Status != 66 || !strings.Contains(result.Stderr, "MPI_Bcast") || !strings.Contains(result.Stderr, "-allow buffering:library_swap\n") {
			t.Errorf("want the broadcast's deadlock\n%v", result)
		}
		for _, result := range []testkit.Result{run("library", "-explore", "8", "-allow", "buffering:libswap"), run("large", "-allow", "buffering")} {
			if !result.Clean() {
				t.Error(result)
			}
		}
	})

	send := at(t, "library_send", "library.c", "library's send")
	tool(t, prefix, "objcopy", "--only-keep-debug", library, "swap.debug")
	tool(t, prefix, "objcopy", "--strip-all", "--add-gnu-debuglink=swap.debug", library)
	requireStack(t, run("library", "-seed", "1"), send, `library_swap .*`, in("main", "swap"))

	tool(t, prefix, "truncate", "--size=+1", "swap.debug") // as if from another build
	requireStack(t, run("library", "-seed", "1"), `library_send +libswap.so`, `library_swap +libswap.so`, in("main", "swap"))

	tool(t, prefix, "mkdir", "conda-meta")
	requireStack(t, run("library", "-seed", "1"), `library_send \.\.\. library_swap +libswap.so`, in("main", "swap"))
}

func TestStackOfAStore(t *testing.T) {
	t.Parallel()
	requireStack(t, testkit.Run(t, "-pes", "2", "-race", "testdata/stores.c"), at(t, "set", "stores.c", "store"), at(t, "main", "stores.c", "caller"))
}

func TestStacksInOtherLanguages(t *testing.T) {
	for file, functions := range map[string][2]string{
		"wrapped.f90": {"halo::receive", "ocean"}, "Wrapped.java": {"receive", "main"}, "wrapped.go": {"main.receive", "main.main.func1"},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, "gfortran", "javac")
			requireStack(t, testkit.Run(t, "-pes", "2", "testdata/"+file), at(t, functions[0], file, "receive"), at(t, functions[1], file, "caller"))
		})
	}
}

func TestStacksInPython(t *testing.T) {
	t.Parallel()
	in := func(function, comment string) string { return at(t, function, "wrapped.py", comment) }
	python := filepath.Join(testkit.Conda(t), "bin", "python")
	for _, scenario := range []string{"alone", "threads"} {
		result := testkit.Run(t, "-pes", "2", "-seed", "4", python, "testdata/wrapped.py", scenario)
		requireStack(t, result, in("receive", "receive"), in("<module>", "caller"))
		requireStack(t, result, in("send", "send"), in("<module>", "sender"))
	}
	python = filepath.Join(testkit.Prefix(t, testkit.PETScVariable), "bin", "python")
	requireStack(t, testkit.Run(t, "-pes", "2", python, "testdata/sum.py"), `VecSum \.\.\. Vec.sum +libpetsc\S+, petsc4py`, at(t, "<module>", "sum.py", "sum"))
}
