package mpi_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestMisuseThatRealLibrariesSurvive(t *testing.T) {
	t.Parallel()
	const source = "testdata/survived.c"
	program := filepath.Join(t.TempDir(), "survived")
	testkit.MustRun(t, "cc", "-o", program, source)
	run := func(t *testing.T, status int, flags string, args ...string) testkit.Result {
		t.Helper()
		result := testkit.Run(t, slices.Concat([]string{"-pes", "4", "-timeout", "60s", "-x", "FOLDER=" + t.TempDir()}, strings.Fields(flags), []string{program}, args)...)
		if result.Status != status {
			t.Fatalf("%s %q: want status %d\n%v", flags, args, status, result)
		}
		return result
	}
	testkit.Scenarios(t, source, func(t *testing.T, name string, require func(testkit.Result)) {
		warned := run(t, 0, "", name)
		if require(warned); strings.Count(warned.Stderr, "simrun: warning:") != 1 {
			t.Errorf("want one warning\n%v", warned)
		}
		switch kind, _, _ := strings.Cut(name, "_"); kind {
		case "mpich":
			run(t, 0, "-x HANDLE_ERRORS=1", name)
		case "fatal":
			run(t, 7, "-x HANDLE_ERRORS=1", name)
		}
		run(t, 66, "-seed 1", name)
		for _, flags := range []string{"", "-seed 1"} {
			if result := run(t, 0, flags, name, "fixed"); !result.Clean() {
				t.Errorf("a false alarm\n%v", result)
			}
		}
	})
	for name, status := range map[string]int{"poll_before_broadcast": 0, "message_before_large_broadcast": 66, "last_broadcast_without_root": 66} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, status, "", name)
		})
	}
}
