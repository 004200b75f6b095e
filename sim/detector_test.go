//go:build race && !mpi

package sim_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestGosDetectorSeesWindowsAndOpenBuffers(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "races")
	if built := testkit.Wait(t, exec.Command("go", "test", "-race", "-c", "-vet=off", "-o", program, "./testdata/races")); built.Status != 0 {
		t.Fatal(built)
	}
	run := func(setting string, args ...string) testkit.Result {
		cmd := exec.Command(program, args...)
		cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", setting)
		return testkit.Wait(t, cmd)
	}
	if got := run("FIXED=1", "-test.count=5"); !got.Clean() {
		t.Errorf("the correct programs: %v", got)
	}
	source, err := os.ReadFile("testdata/races/races_test.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range regexp.MustCompile(`func (Test\w+)`).FindAllStringSubmatch(string(source), -1) {
		got := run("FIXED=", "-test.count=20", "-test.failfast", "-test.run=^"+test[1]+"$") // one run in some dozens hides a race
		for i, line := range strings.Split(string(source), "\n") {
			if strings.HasSuffix(line, "// <- "+test[1]) && !strings.Contains(got.Stderr, fmt.Sprintf("races_test.go:%d ", i+1)) {
				t.Errorf("%s: no race names line %d: %v", test[1], i+1, got)
			}
		}
	}
}
