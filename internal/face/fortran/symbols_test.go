package fortran_test

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/face/fortran/gen"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

func exportedFunctions(t *testing.T) map[string]bool {
	t.Helper()
	folder := strings.Fields(testkit.MustRun(t, "fort", "-showme:libdirs").Stdout)[0]
	library, err := elf.Open(filepath.Join(folder, "libsimrun_mpifort.so.1"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	exported := map[string]bool{}
	for _, s := range symbols {
		exported[s.Name] = s.Section != elf.SHN_UNDEF && elf.ST_TYPE(s.Info) == elf.STT_FUNC
	}
	return exported
}

func TestEveryRoutineLinksUnderAllItsNames(t *testing.T) {
	needFortran(t)
	exported := exportedFunctions(t)
	table, err := api.MPI()
	if err != nil {
		t.Fatal(err)
	}
	var wanted []string
	for _, f := range table.Functions {
		for _, prefix := range []string{"mpi_", "pmpi_"} {
			if name := prefix + strings.ToLower(f.Name); !f.COnly {
				wanted = append(wanted, strings.ToUpper(name), name, name+"_", name+"__")
			}
		}
	}
	sources, err := gen.Sources()
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range []string{"types.f90", "mpi.f90", "mpi_f08.f90"} {
		text := sources["internal/face/fortran/standard/modules/"+module].String()
		declared := regexp.MustCompile(`(?m)(?:subroutine|function|^  procedure\(\w+\) ::) (P?MPI_\w+)`)
		for _, match := range declared.FindAllStringSubmatch(text, -1) {
			if isAbstract := strings.Contains(match[1], "_function"); !isAbstract {
				wanted = append(wanted, strings.ToLower(match[1])+"_")
			}
		}
	}
	for _, name := range wanted {
		if !exported[name] {
			t.Errorf("the library lacks %s", name)
		}
	}
}
