//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// needNamespaces skips the test where the system does not allow a wrapper, as in many containers.
func needNamespaces(t *testing.T, wrapper []string) {
	testkit.Need(t, wrapper[0])
	if output, err := exec.Command(wrapper[0], append(wrapper[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("%s is not allowed here: %s", wrapper, output)
	}
}

// Under each of these, as under Apptainer, all ranks have the same process ID.
var containers = [][]string{
	{"unshare", "-pf", "--mount-proc"},
	{"unshare", "-Urpf"},
	{"unshare", "-Urpfm", "sh", "-c", `mount -t tmpfs none /proc && "$@"; exit`, "sh"},
}

func TestRanksInPIDNamespaces(t *testing.T) {
	t.Parallel()
	globals := filepath.Join(t.TempDir(), "globals")
	testkit.MustRun(t, "cc", "-o", globals, "testdata/globals.c")
	for _, container := range containers {
		t.Run(container[1], func(t *testing.T) {
			needNamespaces(t, container)
			program := markedProgram(t)
			for _, c := range []struct {
				args   []string
				status int
				output string
			}{
				{[]string{program, "puts_privately"}, 0, "rank 0 got 2"},
				{[]string{program, "moves_much"}, 0, "sum 9"},
				{[]string{program, "moves_much", ":", "-n", "2", program, "moves_much"}, 0, "sum 25"},
				{[]string{program, "deadlocks"}, 66, `simrun: deadlock`},
				{[]string{program, "segfaults"}, 139, `rank 1 `},
				{[]string{globals}, 0, "^ok\n$"},
			} {
				result := testkit.Run(t, slices.Concat([]string{"-timeout", "60", "-n", "3"}, container, c.args)...)
				if result.Status != c.status || !regexp.MustCompile(c.output).MatchString(result.Stdout+result.Stderr) {
					t.Errorf("%s: %v", c.args, result)
				}
			}
		})
	}
}

func TestEndingsInPIDNamespaces(t *testing.T) {
	t.Parallel()
	container := containers[1]
	needNamespaces(t, container)
	job := slices.Concat([]string{"-n", "3"}, container, []string{markedProgram(t)})
	if result := testkit.Run(t, append(job, "segfaults")...); !strings.Contains(result.Stderr, "store_at_null") {
		t.Errorf("a crash: %v", result)
	}
	if result := testkit.Run(t, append(job, "asserts")...); result.Status != 134 || !strings.Contains(result.Stderr, "fail_assertion") {
		t.Errorf("an assertion: %v", result)
	}
	if result := signalWhenReady(t, syscall.SIGTERM, append(job, "hangs")...); result.Status != 143 {
		t.Errorf("SIGTERM: %v", result)
	}
	if result := signalWhenReady(t, syscall.SIGKILL, append(job, "hangs")...); result.Status != -1 {
		t.Errorf("SIGKILL: %v", result)
	}
	// Here it is the launcher whose /proc speaks of other numbers than its own.
	if result := runBehind(t, container, "-n", "2", markedProgram(t), "leaves_child"); !result.Clean("left a child process running") {
		t.Errorf("children that are left: %v", result)
	}
}

func runBehind(t *testing.T, wrapper []string, args ...string) testkit.Result {
	cmd := testkit.Command(t, args...)
	cmd.Path, cmd.Args = "/usr/bin/env", slices.Concat([]string{"env"}, wrapper, cmd.Args)
	return testkit.Wait(t, cmd)
}

// limitedGroup makes a control group below this process's own, and gives a wrapper that runs a command in it.
func limitedGroup(t *testing.T, controller, file string, limit int) []string {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	own := regexp.MustCompile(`(?m)^\d+:` + controller + `:(.*)$`).FindSubmatch(groups)
	if own == nil { // version 2 gives no controllers to the children of a group that has processes
		t.Skipf("there is no %s controller of version 1", controller)
	}
	group, err := os.MkdirTemp(filepath.Join("/sys/fs/cgroup", controller, string(own[1])), "simrun-test")
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() {
		if err := os.Remove(group); err != nil {
			t.Error(err)
		}
	})
	if err := os.WriteFile(filepath.Join(group, file), fmt.Append(nil, limit), 0); err != nil {
		t.Fatal(err)
	}
	_ = os.WriteFile(filepath.Join(group, "memory.memsw.limit_in_bytes"), fmt.Append(nil, limit), 0) // where there is swap
	return []string{"sh", "-c", `echo $$ >"$0/cgroup.procs" && exec "$@"`, group}
}

func TestMemoryLimit(t *testing.T) {
	t.Parallel()
	program, group := rankProgram(t), limitedGroup(t, "memory", "memory.limit_in_bytes", 200<<20)
	for _, c := range []struct {
		ranks, mebibytes string
		status           int
		stderr           string
	}{
		{"2", "20", 0, "^$"},
		{"2", "300", 1, "no memory for a window"},
		{"4", "100", 137, "for lack of memory.* 200 MiB"},
		{"300", "1", 2, "cannot start 300 ranks: .* 200 MiB"},
	} {
		result := runBehind(t, group, "-n", c.ranks, program, "fills_window", c.mebibytes)
		if result.Status != c.status || !regexp.MustCompile(c.stderr).MatchString(result.Stderr) {
			t.Errorf("%s ranks with %s MiB: %v", c.ranks, c.mebibytes, result)
		}
	}
}

func TestTaskLimit(t *testing.T) {
	t.Parallel()
	program, group := rankProgram(t), limitedGroup(t, "pids", "pids.max", 100)
	if result := runBehind(t, group, "-n", "16", program, "hello"); result.Status != 2 || !strings.Contains(result.Stderr, "the limit is 100") {
		t.Error(result)
	}
	if result := runBehind(t, group, "-n", "4", program, "hello"); !result.Clean() {
		t.Error(result)
	}
}
