package abi_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestEveryKindOfValueIsTranslated(t *testing.T) {
	forEach(t, installations, func(t *testing.T, in installation) {
		for _, placing := range []string{"-pie", "-no-pie"} { // the second copies predefined objects to low addresses
			program := in.build(t, "program", "gcc", placing, "testdata/translations.c")
			wantOK(t, testkit.Run(t, "-pes", "3", program, filepath.Join(t.TempDir(), "file")))
			wantOK(t, testkit.Run(t, "-pes", "2", "-race", "-seed", "1", program, filepath.Join(t.TempDir(), "file")), testkit.NoHooks)
		}
	})
}

func TestAllThreeFortranBindings(t *testing.T) {
	forEach(t, installations, func(t *testing.T, in installation) {
		args := []string{"-w", "-fallow-argument-mismatch", "-ffree-line-length-none", "testdata/bindings.F90", in.build(t, "c.o", "gcc", "-c", "testdata/size_in_c.c")}
		if in == mpich5 { // its modules are for a later gfortran
			wantOK(t, testkit.Run(t, "-pes", "2", in.build(t, "program", "gfortran", append(args, "-DNO_MODULES")...)))
			return
		}
		program := in.build(t, "program", "gfortran", args...)
		wantOK(t, testkit.Run(t, "-pes", "2", program))
		source, err := os.ReadFile("testdata/bindings.F90")
		if err != nil {
			t.Fatal(err)
		}
		line := 1 + slices.IndexFunc(strings.Split(string(source), "\n"), func(line string) bool { return strings.HasSuffix(line, "! deadlock") })
		want(t, testkit.Run(t, "-pes", "2", program, "wait"), 66, "simrun: deadlock", "bindings.F90:"+strconv.Itoa(line))
	})
}

func TestCxxBindings(t *testing.T) {
	forEach(t, []installation{mpich5, mpich4, openMPI4}, func(t *testing.T, in installation) {
		wantOK(t, testkit.Run(t, "-pes", "2", in.build(t, "program", "g++", "testdata/bindings.cpp")))
	})
}

func TestFindingsAndMissingExtensions(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		for _, c := range []struct {
			body, text string
			status     int
		}{
			{`MPI_Send("", 1, MPI_CHAR, 5, 0, MPI_COMM_WORLD);`, "simrun: misuse", 66},
			{`int size; MPI_Type_size(MPI_DATATYPE_NULL, &size);`, "MPI_DATATYPE_NULL", 66},
			{`MPI_Barrier((MPI_Comm)0x7654320);`, "not a valid communicator", 66},
			{`MPI_Barrier((MPI_Comm)MPI_INT);`, "not a valid communicator", 66},
			{`MPI_Comm_rank(MPI_COMM_WORLD, 0);`, "null pointer", 66},
			{`int MPIX_Comm_revoke(MPI_Comm); MPIX_Comm_revoke(MPI_COMM_WORLD);`, "MPIX_Comm_revoke is not implemented", 1},
		} {
			want(t, testkit.Run(t, in.build(t, "program", "gcc", mainWith(t, "wrong.c", c.body))), c.status, c.text, "wrong.c:4")
		}
	})
}

func TestErrorThatOnlyMPICHGives(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		source := mainWith(t, "bytes.c", `char own = 1, sum; MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
puts(MPI_Allreduce(&own, &sum, 1, MPI_BYTE, MPI_SUM, MPI_COMM_WORLD) == MPI_SUCCESS && sum == 1 ? "summed" : "refused");`)
		wanted := map[installation]string{mpich5: "refused\n", openMPI5: "summed\n"}[in]
		warnings := map[installation][]string{openMPI5: {"MPI_SUM is not defined for MPI_BYTE"}}[in]
		if result := testkit.Run(t, in.build(t, "program", "gcc", source)); !result.Clean(warnings...) || result.Stdout != wanted {
			t.Error(result)
		}
	})
}

func TestHandlerWithAStateOfItsOwn(t *testing.T) {
	t.Parallel()
	source := mainWith(t, "state.c", `void note(MPI_Comm comm, int code, void *state); MPI_Errhandler handler; int seen = 0;
MPIX_Comm_create_errhandler_x(note, NULL, &seen, &handler); MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
MPI_Send("", 1, MPI_CHAR, 5, 0, MPI_COMM_WORLD); if (seen) puts("ok");`)
	note := testkit.Write(t, "note.c", "#include <mpi.h>\nvoid note(MPI_Comm comm, int code, void *seen) { *(int *)seen = comm == MPI_COMM_WORLD && code == MPI_ERR_RANK; }")
	wantOK(t, testkit.Run(t, mpich5.build(t, "program", "gcc", source, note)))
}

// No callback is called, so any addresses will do.
func TestTooManyCallbacksIsAnError(t *testing.T) {
	t.Parallel()
	source := mainWith(t, "many.c", `for (int i = 0; i < 600; i++) {
    MPI_Op op; MPI_Op_create((MPI_User_function *)((char *)main + i / 2), 1, &op); MPI_Op_free(&op); printf("%d\n", i / 2 + 1); }`)
	result := testkit.Run(t, mpich5.build(t, "program", "gcc", source))
	want(t, result, 1, "257th callback function")
	if !strings.HasSuffix(result.Stdout, "\n256\n256\n") {
		t.Error(result)
	}
}

func TestScriptThatSetsItsOwnLibraryPath(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		program := in.build(t, "program", "gcc", mainWith(t, "count.c", countRanks))
		script := testkit.Write(t, "job.sh", "LD_LIBRARY_PATH='"+testkit.Prefix(t, in.conda)+"/lib' exec '"+program+"'\n")
		wantOK(t, testkit.Run(t, "-pes", "2", "sh", script))
	})
}

func TestProfilingLibraryComesFirst(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		profiler := in.build(t, "libprofiler.so", "gcc", "-shared", "-fPIC",
			testkit.Write(t, "profiler.c", "#include <mpi.h>\n#include <stdio.h>\nint MPI_Finalize(void) { puts(\"ok\"); return PMPI_Finalize(); }"))
		wantOK(t, testkit.Run(t, in.build(t, "linked", "gcc", mainWith(t, "plain.c", ""), profiler)))
		wantOK(t, testkit.Run(t, "-x", "LD_PRELOAD="+profiler, in.build(t, "plain", "gcc", mainWith(t, "plain.c", ""))))
	})
}

// As Julia and mpi4py's wheels do.
func TestLibraryLoadedByItsNameWithNoVersion(t *testing.T) {
	forEach(t, []installation{mpich5, openMPI5}, func(t *testing.T, in installation) {
		host := testkit.Write(t, "host.c", `#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
    char version[8192];
    int length;
    ((int (*)(char *, int *))dlsym(dlopen(argv[1], RTLD_NOW), "MPI_Get_library_version"))(version, &length);
    puts(version);
}`)
		lib := testkit.Prefix(t, in.conda) + "/lib"
		compile(t, "gcc", "-o", host+".out", host, "-Wl,-rpath,"+lib)
		for _, name := range []string{"libmpi.so", lib + "/libmpi.so"} {
			if result := testkit.Run(t, host+".out", name); !result.Clean("no rank ever joined the job") || !strings.HasPrefix(result.Stdout, "simrun") {
				t.Error(result)
			}
		}
	})
}

// A library's static thread-local storage must still fit.
func TestLibraryWithLargeStaticStorage(t *testing.T) {
	t.Parallel()
	library := mpich5.build(t, "libarena.so", "gcc", "-shared", "-fPIC", "-ftls-model=initial-exec",
		testkit.Write(t, "arena.c", "__thread char arena[1 << 20]; int first(void) { return arena[0]; }"))
	wantOK(t, testkit.Run(t, "-pes", "2", mpich5.build(t, "program", "gcc", mainWith(t, "user.c", "int first(void); first();"+countRanks), library)))
}

func TestLeakInAPrebuiltLibraryIsNotTheUsers(t *testing.T) {
	t.Parallel()
	library := mpich5.build(t, "libgrid.so", "gcc", "-g0", "-shared", "-fPIC",
		testkit.Write(t, "grid.c", "#include <mpi.h>\nvoid make_grid(void) { MPI_Comm grid; MPI_Comm_dup(MPI_COMM_WORLD, &grid); }"))
	const useGrid = "void make_grid(void); make_grid();"
	wantOK(t, testkit.Run(t, "-pes", "2", mpich5.build(t, "tidy", "gcc", mainWith(t, "tidy.c", useGrid+countRanks), library)))
	leaky := mpich5.build(t, "leaky", "gcc", mainWith(t, "leaky.c", useGrid+"MPI_Comm own; MPI_Comm_dup(MPI_COMM_WORLD, &own);"), library)
	want(t, testkit.Run(t, "-pes", "2", leaky), 0, "1 communicator never freed", "leaky.c:4")
}

// Python closes the descriptors that a rank inherits.
func TestWrapperThatStartsTheProgramAsASubprocess(t *testing.T) {
	t.Parallel()
	program := openMPI4.build(t, "program", "gcc", mainWith(t, "count.c", countRanks))
	for _, how := range []string{"sys.argv[1:]", "sys.argv[1] + '; true', shell=True"} {
		wantOK(t, testkit.Run(t, "-pes", "2", python(t), "-c", "import subprocess, sys; subprocess.run("+how+", check=True)", program))
	}
}
