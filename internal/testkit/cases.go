package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// caseTimeout makes a case that hangs say where its ranks are. It does not count the build.
const caseTimeout = "120s"

// RunCases runs each case file at or below a path as a parallel subtest, with any further flags, and one
// in C, C++ or Fortran in both modes unless it names one. A case is a program whose comments (//, ! or #) hold lines such as these:
//
//	pes: 4          the number of ranks
//	flags: -x y     further flags (optional)
//	cflags: -w      flags for the compiler (optional)
//	stderr: text    text that standard error must hold (optional, and may be repeated)
//	expect: ok      exit status 0, and "ok" as the last line of output
//	expect: race    exit status 66, and "simrun: race" with a line that is marked "<- here";
//	                likewise "deadlock" and "misuse"
//	expect: 3       that exit status
//
// A case that ends with status 0 may report nothing but what its stderr lines name.
func RunCases(t *testing.T, path string, flags ...string) {
	t.Helper()
	found := false
	err := filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(file)
		if c := (testCase{file, string(text)}); len(c.header("expect")) > 0 {
			found = true
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				if strings.Contains(c.text, "-mode ") || slices.Contains(flags, "-mode") {
					c.run(t, flags)
				} else {
					inBothModes(t, file, func(t *testing.T) { c.run(t, flags) })
				}
			})
		}
		return err
	})
	if err != nil || !found {
		t.Fatalf("no cases in %s (error: %v)", path, err)
	}
}

type testCase struct{ path, text string }

func (c testCase) header(key string) []string {
	var values []string
	for _, match := range regexp.MustCompile(`(?m)^(?://|!|#) `+key+`: (.+?)\r?$`).FindAllStringSubmatch(c.text, -1) {
		values = append(values, match[1])
	}
	return values
}

func (c testCase) run(t *testing.T, flags []string) {
	own, err := toolchain.ShellWords(strings.Join(c.header("flags"), " "))
	if err != nil || len(c.header("pes")) != 1 {
		t.Fatalf("the header needs one pes line, and well-formed flags (error: %v)", err)
	}
	args := slices.Concat([]string{"-timeout", caseTimeout, "-pes", c.header("pes")[0]}, own, flags, []string{c.path})
	cmd := Command(t, args...)
	cmd.Env = append(cmd.Env, "SIMRUN_CFLAGS="+strings.Join(c.header("cflags"), " "))
	result := Wait(t, cmd)
	if fault := c.fault(result); fault != "" {
		t.Errorf("simrun %s: %s\n%v", toolchain.ShellLine(args...), fault, result)
	}
}

// fault says what is wrong with a result, or is empty.
func (c testCase) fault(result Result) string {
	for _, wanted := range c.header("stderr") {
		if !strings.Contains(result.Stderr, wanted) {
			return fmt.Sprintf("standard error lacks %q", wanted)
		}
	}
	expect := c.header("expect")[0]
	status, err := strconv.Atoi(expect)
	switch {
	case err == nil && result.Status != status:
		return "want exit status " + expect
	case result.Status == 0 && !result.Clean(c.header("stderr")...):
		return "standard error holds a report that no stderr line names"
	case expect == "ok" && !result.OK(c.header("stderr")...):
		return `want exit status 0 and "ok" as the last line`
	case err == nil || expect == "ok":
		return ""
	case result.Status != finding.Kind(expect).Status() || !strings.Contains(result.Stderr, "simrun: "+expect):
		return "no " + expect + " was reported"
	}
	for i, line := range strings.Split(c.text, "\n") {
		if strings.Contains(line, "<- here") && result.namesLine(c.path, i+1) {
			return ""
		}
	}
	return "the " + expect + " was reported at no marked line"
}
