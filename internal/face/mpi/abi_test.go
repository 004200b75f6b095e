package mpi_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// These tests hold our header and library against MPICH's, which is the way to a cluster.

func mpichHeader(t *testing.T) (path, text string) {
	path = filepath.Join(testkit.Conda(t), "include", "mpi_abi.h")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(data)
}

func ourHeader(t *testing.T) string {
	return filepath.Join(strings.TrimSpace(testkit.MustRun(t, "cc", "-showme:incdirs").Stdout), "mpi.h")
}

func mustSucceed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := testkit.Wait(t, cmd)
	if result.Status != 0 {
		t.Fatalf("%v: %v", cmd, result)
	}
	return result.Stdout
}

func TestConstantsAndLayoutsAreMPICHs(t *testing.T) {
	t.Parallel()
	theirs, text := mpichHeader(t)
	facts := []string{"_Alignof(MPI_Status)"}
	for _, match := range regexp.MustCompile(`(?m)^(?:#define (MPI_\w+) +[^M\s]|#define (MPI_\w+_(?:INT|COMPLEX)) +M| +(MPIX?_\w+) +=)`).FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[2] + match[3]; name != "MPI_ABI_Aint" && name != "MPI_ABI_Offset" {
			facts = append(facts, name, "sizeof("+name+")")
		}
	}
	if len(facts) < 2*350 {
		t.Fatalf("found only %d constants in %s", len(facts)/2, theirs)
	}
	for _, name := range strings.Fields("Aint Offset Count Status Comm Datatype Request T_cb_safety T_source_order") {
		facts = append(facts, "sizeof(MPI_"+name+")")
	}
	for _, field := range strings.Fields("SOURCE TAG ERROR internal") {
		facts = append(facts, "offsetof(MPI_Status, MPI_"+field+")")
	}
	var source strings.Builder
	source.WriteString("#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n")
	for _, fact := range facts {
		fmt.Fprintf(&source, "printf(\"%s = %%ld\\n\", (long)%[1]s);\n", fact)
	}
	file := testkit.Write(t, "facts.c", source.String()+"}\n")
	printWith := func(header string) string {
		mustSucceed(t, exec.Command("gcc", "-include", header, "-o", file+".out", file))
		return mustSucceed(t, exec.Command(file+".out"))
	}
	if diff := cmp.Diff(printWith(theirs), printWith(ourHeader(t))); diff != "" {
		t.Errorf("-MPICH +simrun:\n%s", diff)
	}
}

// A prototype that is declared twice must agree with itself, and a function that is named must link.
func TestFunctionsAreMPICHs(t *testing.T) {
	t.Parallel()
	_, text := mpichHeader(t)
	var prototypes, names []string
	for _, match := range regexp.MustCompile(`(?m)^\w+ (P?MPI_\w+)\(.*\);`).FindAllStringSubmatch(text, -1) {
		prototypes, names = append(prototypes, match[0]), append(names, match[1])
	}
	if len(names) < 2*662 {
		t.Fatalf("found only %d functions", len(names))
	}
	callbacks := regexp.MustCompile(`(?m)^typedef \w+ \(MPI_\w+\)\(.*\);`).FindAllString(text, -1)
	file := testkit.Write(t, "all.c", fmt.Sprintf("#include <mpi.h>\nvoid *all[] = {%s};\n%s\n%s\nint main(void) {}\n",
		strings.Join(names, ", "), strings.Join(callbacks, "\n"), strings.Join(prototypes, "\n")))
	testkit.MustRun(t, "cc", "-o", file+".out", file)
}

func TestHeaderIsCleanInEveryDialect(t *testing.T) {
	t.Parallel()
	for _, dialect := range []string{"c -std=c89", "c -std=c17", "c++ -std=c++98", "c++ -std=c++20"} {
		mustSucceed(t, exec.Command("gcc", append(strings.Fields("-fsyntax-only -pedantic -Wall -Wextra -Werror -x "+dialect), ourHeader(t))...))
	}
}

func haloExample(t *testing.T) string {
	return filepath.Join(testkit.Root(t), "examples", "halo", "halo.c")
}

func TestOurBinaryRunsOnMPICH(t *testing.T) {
	t.Parallel()
	conda, program := testkit.Conda(t), filepath.Join(t.TempDir(), "halo")
	testkit.MustRun(t, "cc", "-o", program, haloExample(t))
	cmd := exec.Command(filepath.Join(conda, "bin", "mpiexec.hydra"), "-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1", "-n", "2", program)
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+filepath.Join(conda, "lib"), "FI_PROVIDER=shm", "UCX_TLS=self,sm")
	// Had the program loaded simrun's library, each process would be a job of its own and say ok.
	if result := testkit.Wait(t, cmd); !result.OK() || strings.Count(result.Stdout, "ok\n") != 1 {
		t.Error(result)
	}
}

func TestMPICHsBinaryRunsOnUs(t *testing.T) {
	t.Parallel()
	conda, program := testkit.Conda(t), filepath.Join(t.TempDir(), "halo")
	lib := filepath.Join(conda, "lib")
	mustSucceed(t, exec.Command("gcc", "-DMPI_ABI", "-I", filepath.Join(conda, "include"), "-o", program, haloExample(t),
		"-L", lib, "-Wl,--disable-new-dtags,-rpath,"+lib, "-lmpi_abi"))
	if result := testkit.Run(t, "-pes", "3", program); !result.OK() || strings.Count(result.Stdout, "ok\n") != 1 {
		t.Error(result)
	}
}
