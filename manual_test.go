package simrun_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func eachPage(t *testing.T, visit func(page, text string)) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		visit(page, string(text))
	}
}

func TestLinksOfTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w-]*[./][\w./-]+)(?:#([\w-]+))?\)`)
	eachPage(t, func(page, text string) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(page), match[1])
			contents, _ := os.ReadFile(target)
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(match[2], "-", "[ -]") + `$`)
			if _, err := os.Stat(target); err != nil || match[2] != "" && !heading.Match(contents) {
				t.Errorf("%s links to %s, which does not exist", page, match[0])
			}
		}
	})
}

// The commands that name an example are those that can run as they stand.
func TestCommandsOfTheManualWork(t *testing.T) {
	testkit.Need(t, "gcc", "g++", "gfortran", "javac")
	command := regexp.MustCompile(`(?m)^ *((?:go run \./cmd/)?simrun .*\bexamples/.*)$`)
	eachPage(t, func(page, text string) {
		lines := command.FindAllStringSubmatch(text, -1)
		if len(lines) == 0 {
			return
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir, path := t.TempDir(), filepath.Dir(testkit.Simrun(t))+":"+os.Getenv("PATH")
			if err := os.Symlink(filepath.Join(testkit.Root(t), "examples"), filepath.Join(dir, "examples")); err != nil {
				t.Fatal(err)
			}
			for _, line := range lines {
				cmd := exec.Command("sh", "-c", line[1])
				cmd.Dir, cmd.Env = dir, append(testkit.Command(t).Env, "PATH="+path)
				if !regexp.MustCompile(` -(o|d|trace|report|findings) `).MatchString(line[1]) {
					cmd.Dir = testkit.Root(t) // it writes nothing, and may need the module
				}
				if strings.Contains(line[1], ".py") {
					cmd.Env = append(cmd.Env, "SIMRUN_PYTHON="+filepath.Join(testkit.Conda(t), "bin/python3"))
				}
				if result := testkit.Wait(t, cmd); !result.Clean() {
					t.Errorf("%s\n%v", line[1], result)
				}
			}
		})
	})
}
