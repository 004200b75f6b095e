package simtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// eventMark begins an event in a rank's standard error, which the launcher relays in whole lines.
const eventMark = "\x00simtest "

// As they were before any test could change them.
var (
	stderr      = os.Stderr
	startDir, _ = os.Getwd()
)

// An anchor names one job of processes, so that the test binary can find its way back to it.
type anchor struct {
	Test       string
	Job        int // counts the test's jobs of processes
	Iterations int
}

var (
	jobsMutex sync.Mutex
	jobsSoFar = map[testing.TB]int{}
)

func nextAnchor(t testing.TB, iterations int) anchor {
	jobsMutex.Lock()
	defer jobsMutex.Unlock()
	if jobsSoFar[t]++; jobsSoFar[t] == 1 {
		t.Cleanup(func() {
			jobsMutex.Lock()
			defer jobsMutex.Unlock()
			delete(jobsSoFar, t)
		})
	}
	return anchor{t.Name(), jobsSoFar[t], iterations}
}

// arrives reports whether a job is the one that the text of an anchor names.
func (s *session) arrives(here anchor, text string) (bool, *job.Failure) {
	var wanted anchor
	if err := json.Unmarshal([]byte(text), &wanted); err != nil {
		return false, launch.CannotStart(fmt.Errorf("%s is %q, which simtest did not set", goface.TestVariable, text))
	}
	s.iterations = wanted.Iterations
	return here.Test == wanted.Test && here.Job == wanted.Job, nil
}

// command runs this test alone, with the flags that are the user's own.
func (s *session) command(here anchor) (launch.Command, error) {
	path, err := os.Executable()
	if err != nil {
		return launch.Command{}, err
	}
	pattern := patternOf(s.parent)
	args := []string{os.Args[0], "-test.run=" + pattern}
	if _, benchmark := s.parent.(*testing.B); benchmark {
		args = []string{os.Args[0], "-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=1x"}
	}
	if s.tempDir == "" {
		s.tempDir = s.parent.TempDir()
	}
	where, _ := json.Marshal(here) // a string and integers
	env := []string{
		goface.TestVariable + "=" + string(where),
		"GOTMPDIR=" + s.tempDir,                           // for t.TempDir, which a rank exits without removing
		"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE"), // or else each exit takes a second
	}
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.gocoverdir" {
			env = append(env, "GOCOVERDIR="+f.Value.String())
		} else if f.Name == "test.short" || !strings.HasPrefix(f.Name, "test.") {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	return launch.Command{Path: path, Args: append(args, flag.Args()...), Env: env, Dir: startDir}, nil
}

// patternOf selects one test, or one benchmark.
func patternOf(t testing.TB) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
}

func sendToTest(e event) {
	data, _ := json.Marshal(e) // strings, booleans and an integer
	_, _ = fmt.Fprintf(stderr, "%s%s\n", eventMark, data)
}
