package simtest

import (
	"bytes"
	"encoding/json"
	"errors"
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

// asRank runs this process's rank and exits, or passes over a job that is not the one that text names.
func (s *session) asRank(settings *goface.Settings, body goface.Body, here anchor, text string) *job.Failure {
	var wanted anchor
	if err := json.Unmarshal([]byte(text), &wanted); err != nil {
		return launch.CannotStart(fmt.Errorf("%s is %q, which simtest did not set", goface.TestVariable, text))
	}
	if here.Test != wanted.Test || here.Job != wanted.Job {
		return nil
	}
	s.inRank, s.iterations = true, wanted.Iterations
	failure := goface.AsProcess(settings, body)
	if failure == nil {
		os.Exit(0)
	}
	return failure
}

func (s *session) launch(settings *goface.Settings, here anchor) *job.Failure {
	command, err := s.command(here)
	if err != nil {
		return launch.CannotStart(err)
	}
	command.Count = settings.Config.Size
	j, err := job.Create(settings.Config)
	if err != nil {
		return launch.CannotStart(err)
	}
	defer j.Close()
	j.Stderr = s
	failure := launch.Processes(j, launch.Spec{
		Commands: []launch.Command{command}, Timeout: settings.Timeout, Stdout: os.Stdout, Stderr: rankErrors{s},
	})
	for rank := range j.First().Size() {
		if j.State(j.First().ID(rank)) == job.Starting && failure == nil {
			return launch.CannotStart(errors.New("the test did not reach this job when it ran again as a rank; " +
				"its name, and its path to the job, must be the same every time"))
		}
	}
	return failure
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

// rankErrors takes the ranks' standard error, and picks the events out of it.
type rankErrors struct{ session *session }

func (w rankErrors) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		var e event
		if text, data, _ := bytes.Cut(line, []byte(eventMark)); json.Unmarshal(data, &e) == nil {
			w.session.report(e)
			line = text
		}
		_, _ = os.Stderr.Write(line)
	}
	return len(lines), nil
}
