package bridge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// A habit must end well, unless its comment gives a status and a part of the message.
var habit = regexp.MustCompile(`(?m)^HABIT\((\w+)\) \{(?: // (\d+): (.+))?`)

func runHabits(t *testing.T, file string, command ...string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range habit.FindAllStringSubmatch(string(text), -1) {
		t.Run(h[1], func(t *testing.T) {
			t.Parallel()
			result := testkit.Run(t, append(append([]string{"-timeout", "15s", "-pes", "2"}, command...), h[1])...)
			status, _ := strconv.Atoi(h[2])
			if result.Status != status || status == 0 && !result.OK() || !strings.Contains(result.Stderr, h[3]) || strings.Contains(result.Stderr, "goroutine") {
				t.Error(result)
			}
		})
	}
}

func build(t *testing.T, file string, flags ...string) string {
	program := filepath.Join(t.TempDir(), "program")
	testkit.MustRun(t, append([]string{"cc", "-g", "-o", program, file, "-lm", "-pthread"}, flags...)...)
	return program
}

func TestSignals(t *testing.T) {
	const file = "testdata/signals.c"
	program := build(t, file)
	t.Run("plain", func(t *testing.T) { runHabits(t, file, program) })
	t.Run("seeded", func(t *testing.T) { runHabits(t, file, "-seed", "1", "-allow", "leftover", program) })
	t.Run("plugin", func(t *testing.T) {
		host := filepath.Join(t.TempDir(), "host")
		if result := testkit.Wait(t, exec.Command("cc", "-o", host, "testdata/host.c", "-ldl")); result.Status != 0 {
			t.Fatal(result)
		}
		runHabits(t, file, host, build(t, file, "-shared", "-fPIC"))
	})
}

func TestProcess(t *testing.T) { runHabits(t, "testdata/process.c", build(t, "testdata/process.c")) }

func TestResident(t *testing.T) { runHabits(t, "testdata/resident.c", build(t, "testdata/resident.c")) }

func TestOnlyTheMonitorThreadHasALongTimerSlack(t *testing.T) {
	if _, err := os.ReadFile("/proc/" + strconv.Itoa(os.Getppid()) + "/timerslack_ns"); err != nil {
		t.Skipf("reading another thread's slack takes CAP_SYS_NICE: %v", err)
	}
	testkit.RunCases(t, "testdata/slack.c")
}
