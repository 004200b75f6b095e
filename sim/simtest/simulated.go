//go:build !mpi

package simtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/launch"
)

func (s *session) start(settings *goface.Settings, body goface.Body) *job.Failure {
	if err := readEnvironment(settings); err != nil {
		return launch.CannotStart(err)
	}
	if !settings.Config.Processes {
		return s.underSchedules(settings, func() *job.Failure { return goface.AsGoroutines(settings, body) })
	}
	here := nextAnchor(s.parent, s.iterations)
	if wanted, inRank := os.LookupEnv(goface.TestVariable); inRank {
		return s.asRank(settings, body, here, wanted)
	}
	return s.underSchedules(settings, func() *job.Failure { return s.launch(settings, here) })
}

// asRank runs this process's rank and exits, or passes over a job that is not the one that text names.
func (s *session) asRank(settings *goface.Settings, body goface.Body, here anchor, text string) *job.Failure {
	if arrived, failure := s.arrives(here, text); !arrived {
		return failure
	}
	s.inRank = true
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

// mayFail comes before a job that is meant to fail.
func mayFail(testing.TB) {}

// calibrate leaves the number of a benchmark's iterations to package testing.
func calibrate(b *testing.B, run func(iterations int) time.Duration) time.Duration { return run(b.N) }
