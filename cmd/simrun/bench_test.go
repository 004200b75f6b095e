//go:build linux

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestBenchPrintsJSON(t *testing.T) {
	t.Parallel()
	var timings []timing
	result := testkit.MustRun(t, "bench", "-pes", "3", "-windows", "4", "-keys", "1,5", "-json")
	if err := json.Unmarshal([]byte(result.Stdout), &timings); err != nil || result.Stderr != "" {
		t.Fatal(err, result)
	}
	timed := map[timing]bool{}
	for _, each := range timings {
		timed[timing{each.Path, each.Ranks, each.Windows, each.Keys, 0}] = each.Nanoseconds > 0
	}
	for _, path := range []string{"win_get_attr", "info_get", "win_set_info", "topo_test", "win_allocate_free", "exchange_8b", "allreduce_256kib"} {
		if !timed[timing{path, 3, 4, 1, 0}] || !timed[timing{path, 3, 4, 5, 0}] {
			t.Errorf("%s is not timed in both jobs:\n%s", path, result.Stdout)
		}
	}
}

func TestBenchPrintsATable(t *testing.T) {
	t.Parallel()
	result := testkit.MustRun(t, "bench", "-pes", "1,2", "-windows", "3", "-keys", "4")
	if !regexp.MustCompile(`\nranks +1 +2\nwindows +3 +3\nkeys +4 +4\n(\w+( +\d+\.\d){2}\n){22}$`).MatchString(result.Stdout) {
		t.Error(result)
	}
}

func TestBenchSourceBuildsAgainstMPICH(t *testing.T) {
	t.Parallel()
	prefix := testkit.Conda(t)
	source := testkit.Write(t, "paths.c", testkit.MustRun(t, "bench", "-source").Stdout)
	built := testkit.Wait(t, exec.Command("gcc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-I"+filepath.Join(prefix, "include"),
		"-o", source+".out", source, "-L"+filepath.Join(prefix, "lib"), "-Wl,-rpath,"+filepath.Join(prefix, "lib"), "-lmpi"))
	if built.Status != 0 {
		t.Error(built)
	}
}

func TestBenchRefusesWrongFlags(t *testing.T) {
	for args, want := range map[string]string{
		"-pes 0":         "at least 1 rank",
		"-pes 2,,4":      "not a whole number",
		"-pes 5000":      "the limit is 4096 ranks",
		"-windows 10001": "the limit is 10000 windows",
		"-fast":          "usage: simrun bench",
		"input.dat":      "write ./bench",
	} {
		result := testkit.Run(t, append([]string{"bench"}, strings.Fields(args)...)...)
		if result.Status != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: want status 2 and %q: %v", args, want, result)
		}
	}
}
