package race_test

import (
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestUsualIdiomsRaiseNoAlarm(t *testing.T) { testkit.RunCases(t, "testdata/idioms.c") }

func TestMemoryThatIsUsedAgainHasNoHistory(t *testing.T) { testkit.RunCases(t, "testdata/reuse.c") }

func TestFirstSchedulesShowHiddenFaults(t *testing.T) {
	const file = "testdata/hidden.c"
	testkit.Scenarios(t, file, func(t *testing.T, name string, require func(testkit.Result)) {
		kind, _, _ := strings.Cut(name, "_")
		result := check(t, "-explore", "2", file, name)
		if require(result); result.Status != 66 || !strings.Contains(result.Stderr, "simrun: "+kind+":") {
			t.Errorf("want a %s\n%v", kind, result)
		}
		if result := check(t, "-explore", "3", file, name, "fixed"); !result.Clean() {
			t.Errorf("a false alarm\n%v", result)
		}
	})
}
