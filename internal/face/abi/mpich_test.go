package mpich_test

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/face/abi/gen"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

func compile(t *testing.T, compiler string, args ...string) {
	t.Helper()
	if result := testkit.Wait(t, exec.Command(compiler, args...)); result.Status != 0 {
		t.Fatal(result)
	}
}

// buildForMPICH gives the program the kind of run path that LD_LIBRARY_PATH does not override.
func buildForMPICH(t *testing.T, compiler, source string, libraries ...string) string {
	t.Helper()
	conda, program := testkit.Conda(t), filepath.Join(t.TempDir(), "program")
	lib := filepath.Join(conda, "lib")
	compile(t, compiler, slices.Concat([]string{"-g", "-I", filepath.Join(conda, "include"), "-o", program, source, "-L", lib,
		"-Wl,--disable-new-dtags,-rpath," + lib, "-Wl,--no-as-needed,-z,now"}, libraries, []string{"-lmpi"})...)
	return program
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

func wantOK(t *testing.T, result testkit.Result) {
	t.Helper()
	if !result.OK() || result.Stderr != "" {
		t.Fatal(result)
	}
}

func TestEveryKindOfValueIsTranslated(t *testing.T) {
	t.Parallel()
	program := buildForMPICH(t, "gcc", "testdata/translations.c")
	wantOK(t, testkit.Run(t, "-pes", "3", program, filepath.Join(t.TempDir(), "file")))
	testkit.MustRun(t, "-pes", "2", "-race", "-seed", "1", program, filepath.Join(t.TempDir(), "file"))
}

func TestConstantsAreMPICHs(t *testing.T) {
	t.Parallel()
	constants, _, err := gen.MPICH()
	if err != nil || len(constants) < 250 {
		t.Fatalf("%d constants, error %v", len(constants), err)
	}
	var checks strings.Builder
	for _, c := range constants {
		fmt.Fprintf(&checks, "_Static_assert((int)(long)(%s) == %d, %[1]q);\n", c.Name, int32(c.Value))
	}
	compile(t, "gcc", "-fsyntax-only", "-I", filepath.Join(testkit.Conda(t), "include"), mainWith(t, "constants.c", checks.String()))
}

func TestAllOfMPICHsPublicNamesLink(t *testing.T) {
	t.Parallel()
	library, err := elf.Open(filepath.Join(testkit.Conda(t), "lib", "libmpi.so.12"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	public := regexp.MustCompile(`^(P?MPI|MPIX)_`)
	var names []string
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && public.MatchString(symbol.Name) {
			names = append(names, symbol.Name)
		}
	}
	if err != nil || len(names) < 2*662 {
		t.Fatalf("%d names, error %v", len(names), err)
	}
	uses := testkit.Write(t, "uses.s", ".section .note.GNU-stack,\"\"\n.data\n.quad "+strings.Join(names, ", ")+"\n")
	wantOK(t, testkit.Run(t, "-pes", "2", buildForMPICH(t, "gcc", mainWith(t, "all.c", countRanks), uses)))
}

func TestDebiansNameForTheLibrary(t *testing.T) {
	t.Parallel()
	stub := testkit.Write(t, "stub.c", "void MPI_Init(){} void MPI_Finalize(){} void MPI_Comm_rank(){} void MPI_Comm_size(){}")
	library, program := filepath.Join(filepath.Dir(stub), "libmpich.so.12"), stub+".out"
	compile(t, "gcc", "-shared", "-Wl,-soname,libmpich.so.12", "-o", library, stub)
	compile(t, "gcc", "-I", filepath.Join(testkit.Conda(t), "include"), "-o", program, mainWith(t, "debian.c", countRanks), library)
	wantOK(t, testkit.Run(t, "-pes", "2", program))
}

func TestProgramFromMPICHsCxxWrapper(t *testing.T) {
	t.Parallel()
	wantOK(t, testkit.Run(t, "-pes", "2", buildForMPICH(t, "g++", mainWith(t, "wrapped.cpp", countRanks), "-lmpicxx")))
}

func TestFortranLibraryIsRefused(t *testing.T) {
	t.Parallel()
	program := buildForMPICH(t, "gcc", mainWith(t, "mixed.c", ""), "-lmpifort", "-Wl,--allow-shlib-undefined")
	want(t, testkit.Run(t, "-pes", "2", program), 2, "libmpifort", "Rebuild it with: simrun fort")
}

func TestFindingsAndMissingExtensions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		body, text string
		status     int
	}{
		{`MPI_Send("", 1, MPI_CHAR, 5, 0, MPI_COMM_WORLD);`, "simrun: misuse", 66},
		{`MPI_Aint extent; MPI_Type_extent(MPI_DATATYPE_NULL, &extent);`, "MPI_DATATYPE_NULL", 66},
		{`MPI_Comm_rank(MPI_COMM_WORLD, 0);`, "null pointer", 66},
		{`MPIX_Comm_revoke(MPI_COMM_WORLD);`, "MPIX_Comm_revoke is not implemented", 1},
	} {
		want(t, testkit.Run(t, buildForMPICH(t, "gcc", mainWith(t, "wrong.c", c.body))), c.status, c.text, "wrong.c:4")
	}
}

// No callback is called, so any addresses will do.
func TestTooManyCallbacksIsAnError(t *testing.T) {
	t.Parallel()
	source := mainWith(t, "many.c", `for (int i = 0; i < 600; i++) {
    MPI_Op op; MPI_Op_create((MPI_User_function *)((char *)main + i / 2), 1, &op); MPI_Op_free(&op); printf("%d\n", i / 2 + 1); }`)
	result := testkit.Run(t, buildForMPICH(t, "gcc", source))
	want(t, result, 1, "257th callback function")
	if !strings.HasSuffix(result.Stdout, "\n256\n256\n") {
		t.Error(result)
	}
}
