package fortran_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func needFortran(t *testing.T) {
	t.Helper()
	testkit.Need(t, "gfortran")
	t.Parallel()
}

func wantOK(t *testing.T, result testkit.Result) {
	t.Helper()
	if !result.OK() {
		t.Error(result)
	}
}

func TestRightPrograms(t *testing.T) {
	needFortran(t)
	testkit.RunCases(t, "testdata/right")
}

// A hostile schedule holds transfers back, so a copy of a section that is dropped too soon shows.
func TestSectionsUnderHostileSchedules(t *testing.T) {
	needFortran(t)
	testkit.RunCases(t, "testdata/right/sections.f90", "-explore", "5")
}

func TestFindingsGiveTheFortranLine(t *testing.T) {
	needFortran(t)
	testkit.RunCases(t, "testdata/wrong")
}

func TestExample(t *testing.T) {
	needFortran(t)
	wantOK(t, testkit.Run(t, "-pes", "8", "../../../examples/plate/plate.f90"))
}

// The module comes after the file that uses it.
func TestSeveralFilesAndC(t *testing.T) {
	needFortran(t)
	wantOK(t, testkit.Run(t, "testdata/mixed/main.f90", "testdata/mixed/in_c.f90", "testdata/mixed/send_attribute.c"))
}

func TestFlagsThatChangeNamesAndKinds(t *testing.T) {
	needFortran(t)
	for _, flags := range []string{"-fno-underscoring", "-fsecond-underscore", "-fdefault-real-8 -Wall -Werror -std=f2008"} {
		source := testkit.Write(t, "flags.f90", `program flags
  use mpi
  implicit none
  integer :: n, ierror
  n = 1
  call MPI_Init(ierror)
  call MPI_Allreduce(MPI_IN_PLACE, n, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  call finish()
  if (n == 2 .and. MPI_Wtick() < 1) print '(a)', 'ok'
end program
subroutine finish()
  use mpi_f08
  call PMPI_Finalize()
end subroutine`)
		testkit.MustRun(t, slices.Concat([]string{"fort", "-o", source + ".out", source}, strings.Fields(flags))...)
		wantOK(t, testkit.Run(t, "-pes", "2", source+".out"))
	}
}

func TestEditsAreSeenAndStaleModulesAreNot(t *testing.T) {
	needFortran(t)
	source := testkit.Write(t, "é d/PROG.F90", "\ufeffmodule words\r\ninclude 'outer.inc'\r\nend module\r\nuse words\r\nprint '(a)', word\r\nend\r\n")
	dir := filepath.Dir(source)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) testkit.Result {
		cmd := testkit.Command(t, args...)
		cmd.Dir = dir
		return testkit.Wait(t, cmd)
	}
	write("outer.inc", "include 'inner.inc'\n")
	write("inner.inc", "character(*), parameter :: word = 'old'\n")
	if result := run("fort", "-c", "PROG.F90"); !result.Clean() { // leaves words.mod
		t.Fatal(result)
	}
	if result := run("PROG.F90"); result.Stdout != "old\n" {
		t.Fatal(result)
	}
	write("inner.inc", "character(*), parameter :: word = 'ok'\n")
	if result := run("PROG.F90"); !result.OK("no rank ever joined the job") {
		t.Error(result)
	}
}

func TestMissingCompilerSaysWhatToInstall(t *testing.T) {
	t.Parallel()
	source := testkit.Write(t, "nothing.f90", "end\n")
	for _, args := range [][]string{{source}, {"fort", source}} {
		cmd := testkit.Command(t, args...)
		cmd.Env = append(cmd.Env, "PATH="+t.TempDir(), "SIMRUN_FC=")
		if result := testkit.Wait(t, cmd); result.Status != 2 || strings.Count(result.Stderr, "apt install gfortran") != 1 {
			t.Error(result)
		}
	}
}

func TestCMakeAndPkgConfigFindFortran(t *testing.T) {
	testkit.Need(t, "cmake", "make", "pkg-config")
	needFortran(t)
	project := testkit.Write(t, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.13)
project(user Fortran)
find_package(MPI REQUIRED)
if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE))
  message(FATAL_ERROR "a binding is missing")
endif()
add_executable(legacy $ENV{CASES}/legacy.f)
target_link_libraries(legacy MPI::MPI_Fortran)
`)
	cases, err := filepath.Abs("testdata/right")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", `eval "$("$SIMRUN" env)"
(cmake -B build . && cmake --build build) >log 2>&1 || { cat log; exit 1; }
mpiexec -n 2 build/legacy
gfortran "$CASES/info_get.f" $(pkg-config --cflags --libs mpi-fort) && mpiexec ./a.out
mpif77 "$CASES/info_get.f" && ./a.out`)
	cmd.Dir, cmd.Env = filepath.Dir(project), slices.Concat(os.Environ(), testkit.Env(t), []string{"SIMRUN=" + testkit.Simrun(t), "CASES=" + cases})
	if result := testkit.Wait(t, cmd); !result.Clean() || result.Stdout != "ok\nok\nok\n" {
		t.Error(result)
	}
}
