package testkit

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// Scenarios runs a subtest for each scenario of a source file, in both modes. A scenario is a name that follows "<- "
// in the comments of some lines. The program takes that name as its argument, and commits a fault at
// those lines unless "fixed" follows. require checks that a result names all the lines.
func Scenarios(t *testing.T, file string, test func(t *testing.T, name string, require func(Result))) {
	t.Helper()
	text, err := os.ReadFile(file)
	lines := map[string][]int{}
	for i, line := range strings.Split(string(text), "\n") {
		if _, names, marked := strings.Cut(line, "<- "); marked {
			for name := range strings.FieldsSeq(names) {
				lines[name] = append(lines[name], i+1)
			}
		}
	}
	if len(lines) == 0 {
		t.Fatalf("no scenarios in %s (error: %v)", file, err)
	}
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBothModes(t, file, func(t *testing.T) {
				test(t, name, func(result Result) {
					t.Helper()
					for _, line := range lines[name] {
						if !result.namesLine(file, line) {
							t.Errorf("line %d is not named\n%v", line, result)
						}
					}
				})
			})
		})
	}
}
