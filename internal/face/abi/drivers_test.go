package abi_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const solver = "#include <mpi.h>\nint ranks_in(MPI_Comm comm) { int size; MPI_Comm_size(comm, &size); return size; }\n"

func prebuiltSolver(t *testing.T, in installation, compiler string) string {
	return in.build(t, "libsolver.so", compiler, "-shared", "-fPIC", testkit.Write(t, "solver.c", solver))
}

func TestOwnHeadersAndModules(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		dir := t.TempDir()
		testkit.MustRun(t, "cc", "-abi", in.abi, "-Wall", "-Werror", "-o", dir+"/c", "testdata/translations.c")
		wantOK(t, testkit.Run(t, "-pes", "3", dir+"/c", dir+"/file"))
		testkit.MustRun(t, "cc", "-abi="+in.abi, "-c", "-o", dir+"/c.o", "testdata/size_in_c.c")
		testkit.MustRun(t, "fort", "-abi", in.abi, "-ffree-line-length-none", "-o", dir+"/f", "testdata/bindings.F90", dir+"/c.o")
		wantOK(t, testkit.Run(t, "-pes", "2", dir+"/f"))
		testkit.MustRun(t, "fort", "-abi", in.abi, "-ffree-line-length-none", "-J", dir, "-o", dir+"/sections", "../fortran/testdata/right/sections.f90")
		wantOK(t, testkit.Run(t, "-pes", "3", dir+"/sections"))
	})
}

// The library is C++, so that the names of the handles' types count too.
func TestRaceInOwnCodeBesideAPrebuiltLibrary(t *testing.T) {
	forEach(t, installations, func(t *testing.T, in installation) {
		source := mainWith(t, "own.cpp", `int ranks_in(MPI_Comm); int *cell, one = 1; MPI_Win win;
MPI_Win_allocate(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win); MPI_Win_fence(0, win);
if (ranks_in(MPI_COMM_WORLD) == 2) MPI_Get(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
*cell = 2;
MPI_Win_fence(0, win); MPI_Win_free(&win);`)
		testkit.MustRun(t, "c++", "-abi", in.abi, "-race", "-o", source+".out", source, prebuiltSolver(t, in, "g++"))
		want(t, testkit.Run(t, "-pes", "2", "-race", source+".out"), 66, "simrun: race", "own.cpp:6", "own.cpp:7")
	})
}

func TestTwoABIsNameTheLibraryAndTheFlag(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI4}, func(t *testing.T, in installation) {
		library := prebuiltSolver(t, in, "gcc")
		linked := mainWith(t, "linked.c", "int ranks_in(MPI_Comm); ranks_in(MPI_COMM_WORLD);")
		testkit.MustRun(t, "cc", "-o", linked+".out", linked, library, "-Wl,--allow-shlib-undefined")
		want(t, testkit.Run(t, "-pes", "2", linked+".out"), 2, library, "simrun cc -abi "+in.abi)

		late := mainWith(t, "late.c", `void *dlopen(const char *, int); dlopen("`+library+`", 2);`)
		testkit.MustRun(t, "cc", "-o", late+".out", late, "-ldl")
		want(t, testkit.Run(t, "-pes", "2", late+".out"), 2, library, "simrun cc -abi "+in.abi)
	})
}

func TestEachProgramOfAJobHasItsOwnABI(t *testing.T) {
	t.Parallel()
	source := mainWith(t, "sum.c", `int n = 1; MPI_Allreduce(MPI_IN_PLACE, &n, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); if (n == 3) puts("ok");`)
	wantOK(t, testkit.Run(t, mpich5.build(t, "a", "gcc", source), ":", openMPI4.build(t, "b", "gcc", source), ":", source))
}

func TestCMakeBuildsForTheChosenABI(t *testing.T) {
	testkit.Need(t, "cmake", "make")
	forEach(t, []installation{mpich5, openMPI4}, func(t *testing.T, in installation) {
		project := testkit.Write(t, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.13)
project(user C)
find_package(MPI REQUIRED)
add_executable(user $ENV{SOURCE})
target_link_libraries(user $ENV{SOLVER} MPI::MPI_C)
`)
		source := mainWith(t, "user.c", `int ranks_in(MPI_Comm); if (ranks_in(MPI_COMM_WORLD) == 2) puts("ok");`)
		cmd := exec.Command("sh", "-ec", `(eval "$("$SIMRUN" env -abi "$ABI")" && cmake -B build -DCMAKE_PREFIX_PATH="$CONDA" .)
grep -F "MPIEXEC_EXECUTABLE:FILEPATH=$SIMRUN_CACHE" build/CMakeCache.txt
cmake --build build && "$SIMRUN" -pes 2 build/user`)
		cmd.Dir, cmd.Env = filepath.Dir(project), slices.Concat(os.Environ(), testkit.Env(t),
			[]string{"SIMRUN=" + testkit.Simrun(t), "ABI=" + in.abi, "CONDA=" + testkit.Conda(t), "SOURCE=" + source, "SOLVER=" + prebuiltSolver(t, in, "gcc")})
		if result := testkit.Wait(t, cmd); !result.OK() {
			t.Error(result)
		}
	})
}

func TestUnknownABI(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"cc", "-abi", "lam", "a.c"}, {"fort", "a.f", "-abi"}, {"env", "-abi", "lam"}} {
		want(t, testkit.Run(t, command...), 2, "-abi takes mpich, openmpi or standard")
	}
	want(t, testkit.Run(t, "hipcc", "-abi", "mpich", "a.hip"), 2, "only for the standard ABI")
}

// PETSc's header refuses any other version than the one that it was built with.
func TestHeaderHasTheInstalledVersion(t *testing.T) {
	t.Parallel()
	insists := func(condition string) string {
		return testkit.Write(t, "insists.c", "#include <mpi.h>\n#if !("+condition+")\n#error another version\n#endif\n")
	}
	openMPI4.command(t, "gcc")
	testkit.MustRun(t, "cc", "-abi", "openmpi", "-fsyntax-only", insists("OMPI_MAJOR_VERSION == 4 && defined SIMRUN_MPI_H"))
	include := testkit.Prefix(t, openMPI5.conda) + "/include"
	testkit.MustRun(t, "cc", "-abi", "openmpi", "-fsyntax-only", "-isystem", include, insists("OMPI_MAJOR_VERSION == 5 && !defined SIMRUN_MPI_H"))
	want(t, testkit.Run(t, "cc", "-fsyntax-only", "-I", include, insists("OMPI_MAJOR_VERSION == 5")), 1, "add -abi openmpi")
}
