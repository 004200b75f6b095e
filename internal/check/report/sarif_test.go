package report_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

type location struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI, URIBaseID string }
		Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
	}
}

type sarifLog struct {
	Version string
	Runs    []struct {
		Tool struct {
			Driver struct {
				Name  string
				Rules []struct {
					ID                                      string
					ShortDescription, FullDescription, Help struct{ Text string }
				}
			}
		}
		OriginalURIBaseIDs map[string]struct{ URI string }
		Results            *[]struct {
			RuleID, Level               string
			RuleIndex                   int
			Message                     struct{ Text string }
			Locations, RelatedLocations []location
			PartialFingerprints         struct{ PrimaryLocationLineHash string }
			Stacks                      []struct{ Frames []struct{ Location location } }
		}
	}
}

// findings runs simrun in a folder, and sums up each result as "level rule uri:line... #fingerprint lines of the first stack".
func findings(t *testing.T, dir string, args ...string) (summaries []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "findings.sarif")
	cmd := testkit.Command(t, append([]string{"-pes", "3", "-findings", path}, args...)...)
	cmd.Dir = dir
	stderr := testkit.Wait(t, cmd).Stderr
	var log sarifLog
	readJSON(t, path, &log)
	if log.Version != "2.1.0" || len(log.Runs) != 1 || log.Runs[0].Tool.Driver.Name != "simrun" || log.Runs[0].Results == nil {
		t.Fatalf("not a log of one run with a list of results: %+v", log)
	}
	run := log.Runs[0]
	for _, r := range *run.Results {
		rule := run.Tool.Driver.Rules[r.RuleIndex]
		if slices.Contains([]string{rule.ShortDescription.Text, rule.FullDescription.Text, rule.Help.Text, r.Message.Text, r.PartialFingerprints.PrimaryLocationLineHash}, "") {
			t.Errorf("a text that code scanning requires is empty: %+v %+v", rule, r)
		}
		if text, _, _ := strings.Cut(r.Message.Text, "\nSee ["); len(r.Locations) != 1 || rule.ID != r.RuleID || !strings.Contains(stderr, text) {
			t.Errorf("want one place, a listed rule, and the text of the terminal: %+v\n%s", r, stderr)
		}
		var places []string
		for _, l := range slices.Concat(r.Locations, r.RelatedLocations) {
			artifact := l.PhysicalLocation.ArtifactLocation
			if root := run.OriginalURIBaseIDs[artifact.URIBaseID].URI; !strings.HasPrefix(root, "file:///") || !strings.HasSuffix(root, "/") {
				t.Errorf("%s is relative to %q", artifact.URI, root)
			}
			if at := l.PhysicalLocation.Region; at.EndLine != at.StartLine || at.StartColumn < 1 || at.EndColumn <= at.StartColumn {
				t.Errorf("%+v is not the text of a line", at)
			}
			places = append(places, fmt.Sprintf("%s:%d", artifact.URI, l.PhysicalLocation.Region.StartLine))
		}
		summary := r.Level + " " + r.RuleID + " " + strings.Join(places, " ") + " #" + r.PartialFingerprints.PrimaryLocationLineHash
		for _, stack := range r.Stacks[:min(1, len(r.Stacks))] {
			for _, frame := range stack.Frames {
				summary += fmt.Sprint(" ", frame.Location.PhysicalLocation.Region.StartLine)
			}
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

func TestFindingsAsSARIF(t *testing.T) {
	t.Parallel()
	// The programs lie in a repository of their own, and are run from a folder inside it.
	root := filepath.Dir(filepath.Dir(testkit.Write(t, ".git/HEAD", "")))
	dir := filepath.Join(root, "my café")
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	at := func(program, mark string) string {
		return fmt.Sprintf("my%%20caf%%C3%%A9/%s:%d", strings.TrimPrefix(program, "testdata/"), lineOf(t, program, "<- "+mark))
	}
	race := at(cProgram, "first") + " " + at(cProgram, "second")
	for args, want := range map[string]string{
		"ranks.c clean":                    "",
		"ranks.c deadlock":                 "error deadlock " + at(cProgram, "cycle"),
		"ranks.c warn":                     "warning leftover " + at(cProgram, "leftover") + " " + at(cProgram, "end"),
		"ranks.c crash":                    "error error my%20caf%C3%A9/ranks.c:1",
		"-race ranks.c race":               "error race " + race,
		"-race -allow race ranks.c race":   "warning race " + race,
		"-explore 3 ranks.c deadlock":      "error deadlock " + at(cProgram, "cycle"),
		"ranks/main.go warn":               "warning leftover " + at(goProgram, "leftover"),
		"-mode process ranks/main.go warn": "warning leftover " + at(goProgram, "leftover"),
		"-race ranks/main.go race":         "error race " + at(goProgram, "race"),
	} {
		got := strings.Join(findings(t, dir, strings.Fields(args)...), "\n")
		if !strings.HasPrefix(got, want) || strings.Contains(got, "\n") || want == "" && got != "" {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
}

func TestAResultKeepsItsFingerprintWhenItsLineMoves(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(cProgram)
	if err != nil {
		t.Fatal(err)
	}
	var fingerprints []string
	for moved, text := range []string{string(source), "\n" + strings.ReplaceAll(string(source), "\n    ", "\r\n\t")} {
		// The program is run from outside its repository, and through a link.
		root, outside := filepath.Dir(filepath.Dir(testkit.Write(t, ".git/HEAD", ""))), t.TempDir()
		if err := errors.Join(os.WriteFile(filepath.Join(root, "a.c"), []byte(text), 0o644), os.Symlink(root, filepath.Join(outside, "link"))); err != nil {
			t.Fatal(err)
		}
		wrapper, caller := lineOf(t, cProgram, "<- wrapper")+moved, lineOf(t, cProgram, "<- caller")+moved
		got := strings.Join(findings(t, outside, "-pes", "4", "link/a.c", "rows"), "\n")
		match := regexp.MustCompile(fmt.Sprintf(`^error deadlock a.c:%d .*#(\S+) %[1]d %d `, wrapper, caller)).FindStringSubmatch(got)
		if match == nil {
			t.Fatalf("want a result at a.c:%d, called from line %d: %s", wrapper, caller, got)
		}
		fingerprints = append(fingerprints, match[1])
	}
	if fingerprints[0] != fingerprints[1] {
		t.Errorf("the fingerprints differ: %q", fingerprints)
	}
}
