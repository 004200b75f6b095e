package abi_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

// Each constant that both the table and the library's headers have must agree, in C and in Fortran.
func TestConstantsAreTheLibrarys(t *testing.T) {
	forEach(t, installations, func(t *testing.T, in installation) {
		standard, err := api.MPI()
		if err != nil {
			t.Fatal(err)
		}
		abi, err := table.Read(in.abi, standard)
		if err != nil {
			t.Fatal(err)
		}
		preprocess := func(compiler string, args ...string) string {
			compiler, args = in.command(t, compiler, append(args, "-E", "-w")...)
			return compile(t, compiler, args...)
		}
		cNames := preprocess("gcc", "-dD", mainWith(t, "names.c", ""))
		fortranNames := strings.ToUpper(preprocess("gfortran", testkit.Write(t, "names.F90", "#include \"mpif.h\"\n")))
		if in.abi == table.OpenMPI { // whose mpif.h only includes others
			fortranNames = cNames
		}
		var inC, inFortran strings.Builder
		for _, c := range abi.Constants {
			// MPICH 4 has a later version, and no 16-byte integers.
			if c.Lacking || in == mpich4 && (c.Name == "MPI_VERSION" || c.Name == "MPI_INTEGER16") {
				continue
			}
			if regexp.MustCompile(`#define ` + c.Name + ` .*(_Static_assert|THIS_SYMBOL)`).MatchString(cNames) {
				continue
			}
			value, name := fmt.Sprint(c.Value), regexp.MustCompile(`\b`+c.Name+`\b`)
			if c.Symbol != "" {
				value = "(long)&" + c.Symbol
			}
			if name.MatchString(cNames) {
				fmt.Fprintf(&inC, "if ((long)%s != %s) puts(%[1]q);\n", c.Name, value)
			}
			if name.MatchString(fortranNames) && !c.Kind.IsPointer() && !onlyInC.MatchString(c.Name) && c.Kind.Name != "weight" {
				fmt.Fprintf(&inFortran, "if (%s /= %d) print *, '%[1]s'\n", c.Name, c.Fortran)
			}
		}
		if min(strings.Count(inC.String(), "\n"), strings.Count(inFortran.String(), "\n")) < 220 {
			t.Fatalf("too few constants were found:\n%s\n%s", &inC, &inFortran)
		}
		for _, program := range []string{
			in.build(t, "c", "gcc", "-w", mainWith(t, "constants.c", inC.String())),
			in.build(t, "fortran", "gfortran", testkit.Write(t, "constants.f90", "include 'mpif.h'\n"+inFortran.String()+"call MPI_Init(i)\ncall MPI_Finalize(i)\nend\n")),
		} {
			if differing := testkit.MustRun(t, program).Stdout; differing != "" {
				t.Errorf("in %s, these differ:\n%s", filepath.Base(program), differing)
			}
		}
	})
}

// onlyInC matches the constants that Fortran lacks, or that leave out a string's terminator there.
var onlyInC = regexp.MustCompile(`^MPI_(T|F|MAX)_|^MPI[XR]_|^OMPI_ERRORS`)

func exports(t *testing.T, paths ...string) map[string]uint64 {
	t.Helper()
	sizes := map[string]uint64{}
	for _, path := range paths {
		library, err := elf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		symbols, err := library.DynamicSymbols()
		if _ = library.Close(); err != nil {
			t.Fatal(err)
		}
		for _, s := range symbols {
			if s.Section != elf.SHN_UNDEF {
				sizes[s.Name] = map[bool]uint64{true: s.Size}[elf.ST_TYPE(s.Info) == elf.STT_OBJECT]
			}
		}
	}
	return sizes
}

// What a program can reach through the library's headers and modules. Its objects may be no larger here.
func TestAllPublicNamesLink(t *testing.T) {
	public := regexp.MustCompile(`^P?MPIX?_[A-Z][a-z_]\w*[^f8]$|^p?mpir?_\w*[^_]_$|^OMPI_C_|^ompi_f08_|^MPIR_F08|^__mpi_(types|constants|sizeofs|f08_\w+)_MOD_`)
	// These serve the library itself, or what the standard does not have.
	internal := regexp.MustCompile(`mpix_stream|Mpix_stream|_stream(n?eq)|iso_c_binding|_status_\w*(c2|2c|assign)|_f90_$|mpi_f08_types_MOD_mpi_status_c|_cdesc|_delete_error_|_fortran_booleans_|mpir?_session_set_info|^MPI_F_|pmpi_ineighbor_alltoallv_init|pmpir_f_sync`)
	forEach(t, installations, func(t *testing.T, in installation) {
		folder := "/usr/lib/*-linux-gnu"
		if in.conda != "" {
			folder = testkit.Prefix(t, in.conda) + "/lib"
		} else {
			in.command(t, "gcc")
		}
		testkit.MustRun(t, "cc", "-abi", in.abi, "-showme:link")
		var theirs, ours []string
		ourFolder := strings.Fields(testkit.MustRun(t, "cc", "-showme:libdirs").Stdout)[0]
		found, _ := filepath.Glob(filepath.Join(folder, "libmpi*.so."+map[string]string{table.MPICH: "12", table.OpenMPI: "40"}[in.abi]))
		for _, path := range found {
			standIn := filepath.Join(ourFolder, filepath.Base(path))
			if _, err := os.Stat(standIn); err == nil {
				theirs, ours = append(theirs, path), append(ours, standIn)
			}
		}
		have, checked := exports(t, ours...), 0
		for name, size := range exports(t, theirs...) {
			ourSize, exists := have[name]
			if isWanted := public.MatchString(name) && !internal.MatchString(name); isWanted && !exists {
				t.Errorf("%s is missing", name)
			} else if isWanted {
				checked++
			}
			if isCopied := strings.HasPrefix(name, "ompi_") && ourSize != size; exists && isCopied || ourSize > size && !strings.HasPrefix(name, "__") {
				t.Errorf("%s has %d bytes, not %d", name, ourSize, size)
			}
		}
		if checked < 2000 {
			t.Errorf("only %d names were found in %s", checked, theirs)
		}
	})
}
