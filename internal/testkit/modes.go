package testkit

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// In a subtest of this name, simrun is asked for goroutine ranks. It may choose processes all the same.
const goroutinesSubtest = "as_goroutines"

var modeNotice = regexp.MustCompile(`(?m)^simrun: the ranks run as processes, since .*\n`)

func asGoroutines(t testing.TB) bool { return strings.Contains(t.Name(), "/"+goroutinesSubtest) }

// inBothModes runs a test of a source file, and again with goroutine ranks if that is in C, C++ or Fortran.
func inBothModes(t *testing.T, file string, test func(t *testing.T)) {
	if test(t); slices.Contains([]string{".c", ".cpp", ".f", ".f90"}, strings.ToLower(filepath.Ext(file))) {
		t.Run(goroutinesSubtest, test)
	}
}
