package abi_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestMain(m *testing.M) {
	if conda := os.Getenv(testkit.CondaVariable); conda != "" {
		if err := os.Setenv("SIMRUN_PYTHON", filepath.Join(conda, "bin", "python")); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func python(t *testing.T) string { return filepath.Join(testkit.Conda(t), "bin", "python") }

func TestPythonCases(t *testing.T) {
	t.Parallel()
	testkit.Conda(t)
	testkit.RunCases(t, "testdata/python")
}

func TestCorrectPythonIsCleanUnderTheChecks(t *testing.T) {
	t.Parallel()
	testkit.Conda(t)
	wantOK(t, testkit.Run(t, "-pes", "3", "-race", "-explore", "2", "testdata/python/tour.py"), testkit.NoHooks)
}

func TestMPI4PyBuiltForOpenMPI(t *testing.T) {
	t.Parallel()
	python := filepath.Join(testkit.Prefix(t, testkit.OpenMPIVariable), "bin", "python")
	wantOK(t, testkit.Run(t, "-pes", "3", python, "testdata/python/tour.py"))
	want(t, testkit.Run(t, "-pes", "2", python, "testdata/python/deadlock.py"), 66, "simrun: deadlock", "deadlock.py:")
}

func TestPETScSolve(t *testing.T) {
	t.Parallel()
	wantOK(t, testkit.Run(t, "-pes", "4", filepath.Join(testkit.Prefix(t, testkit.PETScVariable), "bin", "python"), "testdata/poisson.py"))
}

func TestWaysToStartPython(t *testing.T) {
	t.Parallel()
	example := filepath.Join(testkit.Root(t), "examples", "pi", "pi.py")
	script := testkit.Write(t, "é job", "#!/bin/sh\nexec '"+python(t)+"' '"+example+"'\n")
	if err := os.Chmod(script, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{{example}, {python(t), example}, {"env", "A=1", python(t), example}, {script}} {
		result := testkit.Run(t, append([]string{"-pes", "2"}, command...)...)
		if wantOK(t, result); !strings.Contains(result.Stdout, "from 2 ranks") {
			t.Errorf("%q: %v", command, result)
		}
	}
}

// What a Python rank starts must not have MPICH's ABI forced on it.
func TestPythonCanStartAProgramOfTheOtherABI(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "standard")
	testkit.MustRun(t, "cc", "-o", program, mainWith(t, "standard.c", countRanks))
	wantOK(t, testkit.Run(t, "-pes", "2", python(t), "-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])", program))
}

func bareEnvironment(t *testing.T) (python3, packages string) {
	folder := t.TempDir()
	made := exec.Command(python(t), "-c", `import sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
print(sysconfig.get_path("purelib", vars={"base": sys.argv[1]}), end="")`, folder)
	return filepath.Join(folder, "bin", "python"), testkit.Wait(t, made).Stdout
}

func TestMissingOrForeignMPI4PyGivesOneMessage(t *testing.T) {
	t.Parallel()
	bare, packages := bareEnvironment(t)
	script := testkit.Write(t, "needs.py", "from mpi4py import MPI\n")
	wantOnce := func(text string) {
		t.Helper()
		result := testkit.Run(t, "-pes", "4", bare, script)
		if want(t, result, 2, text); strings.Count(result.Stderr, "conda install") != 1 {
			t.Error(result)
		}
	}
	wantOnce("this needs mpi4py")

	empty, folder := testkit.Write(t, "empty.c", ""), filepath.Join(packages, "mpi4py")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	wantOnce("this needs mpi4py")
	if err := os.WriteFile(filepath.Join(folder, "__init__.py"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	compile(t, "gcc", "-shared", "-Wl,-soname,libmpi.so.20", "-o", empty+".so", empty)
	compile(t, "gcc", "-shared", "-o", filepath.Join(folder, "MPI.so"), "-Wl,--no-as-needed", empty+".so")
	wantOnce("an MPI library that simrun does not replace")
}

func TestMissingPython(t *testing.T) {
	t.Parallel()
	cmd := testkit.Command(t, testkit.Write(t, "any.py", ""))
	cmd.Env = append(cmd.Env, "SIMRUN_PYTHON=", "PATH="+t.TempDir())
	want(t, testkit.Wait(t, cmd), 2, "this needs Python", "conda install")
}
