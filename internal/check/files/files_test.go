package files_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestRacesOnFilesAndTheirCures(t *testing.T) {
	const source = "testdata/files.c"
	testkit.Scenarios(t, source, func(t *testing.T, name string, require func(testkit.Result)) {
		run := func(flags string, args ...string) testkit.Result {
			file := "FILE=" + filepath.Join(t.TempDir(), "données 1")
			return testkit.Run(t, slices.Concat([]string{"-pes", "3", "-timeout", "60s", "-race", "-x", file}, strings.Fields(flags), []string{source, name}, args)...)
		}
		for _, flags := range []string{"", "-seed 2"} {
			found := run(flags)
			if require(found); found.Status != 66 || strings.Count(found.Stderr, "simrun: race:") != 1 {
				t.Errorf("want one race\n%v", found)
			}
			if result := run(flags, "fixed"); !result.Clean() {
				t.Errorf("a false alarm\n%v", result)
			}
		}
		if result := run("-allow file -allow file-sync"); !result.Clean("simrun: warning:") {
			t.Error(result)
		}
	})
}
