package race_test

import (
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const (
	epochs   = "testdata/epochs.c"
	separate = "testdata/separate.c"
)

func requireClean(t *testing.T, result testkit.Result) {
	t.Helper()
	if !result.Clean() {
		t.Errorf("a false alarm\n%v", result)
	}
}

func TestSynchronizationsOrderNoMoreThanTheyPromise(t *testing.T) {
	testkit.Scenarios(t, epochs, func(t *testing.T, name string, require func(testkit.Result)) {
		kind, _, _ := strings.Cut(name, "_")
		result := check(t, epochs, name)
		if require(result); result.Status != 66 || !strings.Contains(result.Stderr, "simrun: "+kind+":") {
			t.Errorf("want a %s\n%v", kind, result)
		}
		requireClean(t, check(t, "-explore", "3", epochs, name, "fixed"))
	})
}

func TestSeedsUseTheFreedomsOfEpochs(t *testing.T) {
	for _, name := range []string{"race_load_before_wait", "race_fence_for_barrier", "race_free_for_barrier", "lock_then_barrier"} {
		explore := []string{"-allow", "race", "-x", "EXPECT_ONE=1", "-explore", "3", epochs, name}
		if result := check(t, explore...); result.Status != 3 {
			t.Errorf("%s should miss the put under some seed\n%v", name, result)
		}
		requireClean(t, check(t, append(explore, "fixed")...))
	}
}

func TestIdiomsOfEpochsRaiseNoAlarm(t *testing.T) {
	requireClean(t, check(t, "-explore", "10", epochs, "idioms"))
	for _, file := range []string{epochs, separate} {
		requireClean(t, check(t, "-memory-model", "separate", file, "idioms"))
		requireClean(t, check(t, "-memory-model", "separate", "-explore", "4", file, "idioms"))
	}
}

func TestSeparateMemoryModel(t *testing.T) {
	testkit.Scenarios(t, separate, func(t *testing.T, name string, require func(testkit.Result)) {
		result := check(t, "-memory-model", "separate", separate, name)
		if require(result); result.Status != 66 || !strings.Contains(result.Stderr, "In the separate memory model") {
			t.Errorf("want a race of the separate model\n%v", result)
		}
		result = check(t, "-memory-model", "separate", "-allow", "memory-model", separate, name)
		if stale := name != "store_beside_put"; result.Status != 0 || stale != (result.Stdout == "0\n") {
			t.Errorf("want a warning, and the old value where the copies have not met\n%v", result)
		}
		for _, right := range [][]string{{separate, name}, {"-memory-model", "separate", "-explore", "3", separate, name, "fixed"}} {
			if result := check(t, right...); !result.Clean() || result.Stdout != "1\n" {
				t.Errorf("want the new value, and no alarm\n%v", result)
			}
		}
	})
}
