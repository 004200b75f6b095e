package mpi_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestResultsOfFunctions(t *testing.T) {
	t.Run("plain", func(t *testing.T) { testkit.RunCases(t, "testdata/functions") })
	t.Run("checked", func(t *testing.T) { testkit.RunCases(t, "testdata/functions", "-race", "-seed", "1") })
}

// Only the cases of correct programs count, since they are the ones that look at results.
func TestEveryImplementedFunctionIsCalledByACase(t *testing.T) {
	t.Parallel()
	called, object := map[string]bool{}, filepath.Join(t.TempDir(), "case.o")
	for _, folder := range []string{"functions", "right", "cases"} {
		sources, _ := filepath.Glob(filepath.Join("testdata", folder, "*.c"))
		for _, source := range sources {
			testkit.MustRun(t, "cc", "-w", "-g0", "-c", "-o", object, source)
			for _, symbol := range symbolsOf(t, object) {
				called[symbol.Name] = called[symbol.Name] || symbol.Section == elf.SHN_UNDEF
			}
		}
	}
	for _, name := range implementedFunctions(t) {
		if !called[name] {
			t.Errorf("no case calls %s: check its result in testdata/functions", name)
		}
	}
}

func symbolsOf(t *testing.T, object string) []elf.Symbol {
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	return symbols
}

func implementedFunctions(t *testing.T) (names []string) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "coverage.md"))
	if err != nil {
		t.Fatal(err)
	}
	page = regexp.MustCompile(`\*\*Not implemented:\*\*(\n.+)+`).ReplaceAll(page, nil)
	for _, match := range regexp.MustCompile("(?m)^`(MPI_\\w+)`$").FindAllSubmatch(page, -1) {
		names = append(names, string(match[1]))
	}
	if len(names) < 660 {
		t.Fatalf("found only %d functions", len(names))
	}
	return names
}
