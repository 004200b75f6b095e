package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// RunMistakes runs a program with 2 ranks in both modes, once for each of its lines that has MISTAKE and a comment. The
// program is given the line's number. What it reports must hold the comment and name the line, and the exit
// status must be that of a finding unless the report is a warning.
func RunMistakes(t *testing.T, file string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	program, mistake := filepath.Join(t.TempDir(), "program"), regexp.MustCompile(`^ +.*MISTAKE .* // (warning: )?(.+)`)
	MustRun(t, "cc", "-o", program, file)
	for i, line := range strings.Split(string(text), "\n") {
		match := mistake.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		t.Run(match[2], func(t *testing.T) {
			t.Parallel()
			status := 66
			if match[1] != "" {
				status = 0
			}
			inBothModes(t, file, func(t *testing.T) {
				result, place := Run(t, "-pes", "2", program, strconv.Itoa(i+1)), fmt.Sprintf("%s:%d\n", filepath.Base(file), i+1)
				if result.Status != status || !strings.Contains(result.Stderr, match[2]) || !strings.Contains(result.Stderr, place) {
					t.Error(result)
				}
			})
		})
	}
}
