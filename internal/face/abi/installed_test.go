package abi_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

// An installation is a real MPI library. The tests build with it, and never run it.
type installation struct {
	name, abi string
	conda     string // the variable that names its prefix; without one it is Debian's
}

var (
	mpich5        = installation{"MPICH 5", table.MPICH, testkit.CondaVariable}
	mpich4        = installation{"MPICH 4", table.MPICH, ""}
	openMPI5      = installation{"Open MPI 5", table.OpenMPI, testkit.OpenMPIVariable}
	openMPI4      = installation{"Open MPI 4", table.OpenMPI, ""}
	installations = []installation{mpich5, mpich4, openMPI5, openMPI4}
)

func forEach(t *testing.T, list []installation, test func(*testing.T, installation)) {
	t.Parallel()
	for _, in := range list {
		t.Run(in.name, func(t *testing.T) {
			t.Parallel()
			test(t, in)
		})
	}
}

func compile(t *testing.T, compiler string, args ...string) string {
	t.Helper()
	cmd := exec.Command(compiler, args...)
	result := testkit.Wait(t, cmd)
	if result.Status != 0 {
		t.Fatal(result)
	}
	return result.Stdout
}

// command is a compiler's command with the library's flags. conda's programs get the kind of run path that
// LD_LIBRARY_PATH does not override, as they do from its own compilers.
func (in installation) command(t *testing.T, compiler string, args ...string) (string, []string) {
	t.Helper()
	if in.conda == "" {
		wrapper := map[string]string{"gcc": "mpicc.", "g++": "mpicxx.", "gfortran": "mpifort."}[compiler] + in.abi
		testkit.Need(t, wrapper)
		return wrapper, args
	}
	prefix := testkit.Prefix(t, in.conda)
	libraries := map[string]string{
		"g++ mpich": "-lmpicxx", "gfortran mpich": "-lmpifort", "gfortran openmpi": "-lmpi_usempif08 -lmpi_usempi_ignore_tkr -lmpi_mpifh",
	}[compiler+" "+in.abi]
	return compiler, slices.Concat([]string{"-I", prefix + "/include"}, args, strings.Fields(libraries), []string{
		"-lmpi", "-L", prefix + "/lib", "-Wl,--disable-new-dtags,--allow-shlib-undefined,-z,now,-rpath," + prefix + "/lib"})
}

// build makes a program, or whatever the flags ask for, in a file of the given name.
func (in installation) build(t *testing.T, name, compiler string, args ...string) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), name)
	compiler, args = in.command(t, compiler, append([]string{"-g", "-o", output}, args...)...)
	compile(t, compiler, args...)
	return output
}

func mainWith(t *testing.T, name, body string) string {
	return testkit.Write(t, name, "#include <mpi.h>\n#include <stdio.h>\nint main(void) { MPI_Init(0, 0);\n"+body+"\nreturn MPI_Finalize(); }\n")
}

const countRanks = `int rank, size; MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);
if (rank == 0) puts(size == 2 ? "ok" : "alone");`

func want(t *testing.T, result testkit.Result, status int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if result.Status != status || !strings.Contains(result.Stderr, text) {
			t.Fatalf("want status %d and %q, got %v", status, text, result)
		}
	}
}

func wantOK(t *testing.T, result testkit.Result, warnings ...string) {
	t.Helper()
	if !result.OK(warnings...) {
		t.Fatal(result)
	}
}
