package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

type location struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI, URIBaseID string }
		Region           struct{ StartLine int }
	}
}

type sarifLog struct {
	Version string
	Runs    []struct {
		Tool struct {
			Driver struct {
				Name  string
				Rules []struct{ ID string }
			}
		}
		OriginalURIBaseIDs map[string]struct{ URI string }
		Results            *[]struct {
			RuleID, Level               string
			RuleIndex                   int
			Message                     struct{ Text string }
			Locations, RelatedLocations []location
		}
	}
}

// findings runs simrun in a folder, and sums up each result as "level rule uri:line...".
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
		if len(r.Locations) != 1 || run.Tool.Driver.Rules[r.RuleIndex].ID != r.RuleID || r.Message.Text == "" || !strings.Contains(stderr, r.Message.Text) {
			t.Errorf("want one place, a listed rule, and the text of the terminal: %+v\n%s", r, stderr)
		}
		var places []string
		for _, l := range slices.Concat(r.Locations, r.RelatedLocations) {
			artifact := l.PhysicalLocation.ArtifactLocation
			if root := run.OriginalURIBaseIDs[artifact.URIBaseID].URI; !strings.HasPrefix(root, "file:///") || !strings.HasSuffix(root, "/") {
				t.Errorf("%s is relative to %q", artifact.URI, root)
			}
			places = append(places, fmt.Sprintf("%s:%d", artifact.URI, l.PhysicalLocation.Region.StartLine))
		}
		slices.Sort(places)
		summaries = append(summaries, r.Level+" "+r.RuleID+" "+strings.Join(slices.Compact(places), " "))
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
		"ranks.c warn":                     "warning leftover " + at(cProgram, "leftover"),
		"ranks.c crash":                    "error error my%20caf%C3%A9/ranks.c:0",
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
