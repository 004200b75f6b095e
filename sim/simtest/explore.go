//go:build !mpi

package simtest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/explore"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/launch"
)

const (
	seedVariable     = "SIMRUN_SEED"
	exploreVariable  = "SIMRUN_EXPLORE"
	scheduleVariable = "SIMRUN_SCHEDULE"
	raceVariable     = "SIMRUN_RACE"
)

func readEnvironment(s *goface.Settings) (err error) {
	if text := os.Getenv(seedVariable); text != "" {
		Explore(0)(s)
		s.Config.Seeded = true
		if s.Config.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("%s is %q, not a whole number from 0 up", seedVariable, text)
		}
	}
	if text := os.Getenv(exploreVariable); text == "all" {
		ExploreAll()(s)
	} else if text != "" {
		schedules, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%s is %q, not a whole number or all", exploreVariable, text)
		}
		Explore(schedules)(s)
	}
	if file := os.Getenv(scheduleVariable); file != "" {
		Schedule(file)(s)
	}
	if text := os.Getenv(raceVariable); text != "" {
		if s.Config.Race, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%s is %q, not 0 or 1", raceVariable, text)
		}
	}
	if s.Explore < 0 {
		return fmt.Errorf("cannot explore %d schedules", s.Explore)
	}
	return nil
}

// underSchedules runs the job once, or once for each schedule that is to be explored.
func (s *session) underSchedules(settings *goface.Settings, run func() *job.Failure) (failure *job.Failure) {
	var replay string
	timeout := cmp.Or(settings.Timeout, timeLeft(s.parent))
	explorer := &explore.Explorer{Config: settings.Config, Timeout: timeout, Run: s.trying(settings, run)}
	switch {
	case settings.ExploresAll:
		failure, replay = s.underAll(explorer)
	case settings.Schedule != "":
		settings.Timeout = timeout
		failure = replaySaved(settings, run)
	default:
		failure, replay = s.underSeeds(settings, explorer, run)
	}
	s.close()
	if (failure != nil || s.failed) && bytes.Contains(s.repeated, []byte(warn.MayNotRepeat)) {
		_, _ = s.parent.Output().Write(s.repeated) // the log of a test that failed is read alone
	}
	if failure != nil && failure.Finding != nil && replay != "" {
		explore.Advise(failure, replay)
	}
	if failure != nil && failure.Finding != nil && failure.Finding.Check == byTest {
		_, lines, _ := strings.Cut(failure.Finding.Error(), "\n") // the rank has given the headline
		_, _ = fmt.Fprintln(s.parent.Output(), strings.ReplaceAll(strings.TrimPrefix(lines, "  "), "\n  ", "\n"))
		if failure.Finding = nil; !s.stopped {
			return nil
		}
	}
	return failure
}

// byTest marks the failure that stands for a rank's t.Error or t.Fatal.
const byTest = "test"

// failureOf gives the failure of the latest run, as exploring should see it.
func (s *session) failureOf(failure *job.Failure) *job.Failure {
	if s.failed && (failure == nil || failure.Finding == nil) {
		return &job.Failure{Status: 1, Finding: &finding.Finding{Kind: finding.Error, Check: byTest}}
	}
	return failure
}

// trying gives each run a fresh outcome, and keeps that of the run which is to be shown.
func (s *session) trying(settings *goface.Settings, run func() *job.Failure) func(explore.Run) *job.Failure {
	return func(r explore.Run) *job.Failure {
		settings.Config, settings.Timeout = r.Config, r.Timeout
		shown := s.swap(outcome{})
		failure := s.failureOf(run())
		if !r.Shows(failure) {
			s.swap(shown)
		}
		return failure
	}
}

func (s *session) underAll(explorer *explore.Explorer) (failure *job.Failure, replay string) {
	if s.holding = true; !explorer.Config.Processes {
		explorer.Config.Spare = new(job.Spare)
		defer explorer.Config.Spare.Close()
	}
	untilSkipped, cancel := context.WithCancel(context.Background())
	defer cancel()
	run := explorer.Run
	explorer.Cancel, explorer.Run = untilSkipped.Done(), func(r explore.Run) *job.Failure {
		failure := run(r)
		if s.skipped && !s.failed {
			cancel()
		}
		return failure
	}
	verdict := explorer.All()
	switch {
	case s.skipped && !s.failed:
		return &job.Failure{Status: 1}, ""
	case verdict.Failure == nil:
		_, _ = s.Write([]byte(explorer.Proof(verdict, "sim.Race")))
	case verdict.Saved != "":
		replay = s.replay(&explorer.Config, scheduleVariable+"="+quoted(verdict.Saved))
	case verdict.Seed != 0:
		replay = s.replay(&explorer.Config, fmt.Sprint(seedVariable, "=", verdict.Seed))
	}
	return verdict.Failure, replay
}

func replaySaved(settings *goface.Settings, run func() *job.Failure) *job.Failure {
	saved, err := search.Load(settings.Schedule)
	if err == nil {
		err = saved.Fits(settings.Config.Size)
	}
	if err != nil {
		return launch.CannotStart(err)
	}
	return explore.Replay(saved, settings.Config, func(config job.Config) *job.Failure {
		settings.Config = config
		return run()
	})
}

func (s *session) underSeeds(settings *goface.Settings, explorer *explore.Explorer, run func() *job.Failure) (failure *job.Failure, replay string) {
	config, timeout := &settings.Config, settings.Timeout
	if s.holding = settings.Explore > 0; s.holding && !config.Seeded {
		config.Seeded, config.Seed = true, 1
	}
	var began time.Time
	for left := settings.Explore - 1; ; left, config.Seed = left-1, config.Seed+1 {
		if settings.Timeout, began = cmp.Or(timeout, timeLeft(s.parent)), time.Now(); s.holding {
			config.Note(search.NewDirector(search.Plan{}))
		}
		if failure = run(); failure != nil || s.failed || left <= 0 {
			break
		}
		s.held = s.held[:0]
	}
	if !config.Seeded {
		return failure, ""
	}
	failure, replay = s.failureOf(failure), s.replay(config, fmt.Sprint(seedVariable, "=", config.Seed))
	if explorer.Timeout = cmp.Or(timeout, timeLeft(s.parent)); s.holding && failure != nil && !s.skipped {
		if saved := explorer.Explain(failure, &config.Director.Trace, time.Since(began)); saved != "" {
			explore.Advise(failure, fmt.Sprintf("To keep it as a test: simtest.Schedule(%q)", saved))
		}
	}
	return failure, replay
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (s *session) replay(config *job.Config, setting string) string {
	if config.Race {
		setting = raceVariable + "=1 " + setting
	}
	return fmt.Sprintf("Replay: %s go test -run %s", setting, quoted(patternOf(s.parent)))
}
