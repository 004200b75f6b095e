package simtest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/sim"
)

const (
	seedVariable    = "SIMRUN_SEED"
	exploreVariable = "SIMRUN_EXPLORE"
	raceVariable    = "SIMRUN_RACE"
)

// Explore runs the job again and again, under that many seeds from 1 or from the given [sim.Seed]. It
// stops at the first run that fails, and logs the command that replays it. Only the logs of that run,
// or else of the last, are shown. The runs follow one another, so each sees what the last left in Go variables.
func Explore(schedules int) sim.Option { return func(s *goface.Settings) { s.Explore = schedules } }

func readEnvironment(s *goface.Settings) (err error) {
	if text := os.Getenv(seedVariable); text != "" {
		s.Config.Seeded, s.Explore = true, 0
		if s.Config.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("%s is %q, not a whole number from 0 up", seedVariable, text)
		}
	}
	if text := os.Getenv(exploreVariable); text != "" {
		if s.Explore, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("%s is %q, not a whole number", exploreVariable, text)
		}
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

// underSeeds runs the job once, or once for each seed that is to be explored.
func (s *session) underSeeds(settings *goface.Settings, run func() *job.Failure) (failure *job.Failure) {
	config, timeout := &settings.Config, settings.Timeout
	if s.holding = settings.Explore > 0; s.holding && !config.Seeded {
		config.Seeded, config.Seed = true, 1
	}
	for left := settings.Explore - 1; ; left, config.Seed = left-1, config.Seed+1 {
		settings.Timeout = cmp.Or(timeout, timeLeft(s.parent))
		if failure = run(); failure != nil || s.failed || left <= 0 {
			break
		}
		s.held = s.held[:0]
	}
	s.close()
	if (failure != nil || s.failed) && bytes.Contains(s.repeated, []byte(warn.MayNotRepeat)) {
		_, _ = s.parent.Output().Write(s.repeated) // the log of a test that failed is read alone
	}
	switch {
	case !config.Seeded:
	case failure != nil && failure.Finding != nil:
		failure.Finding.Advice = append(failure.Finding.Advice, s.replay(config))
	case s.failed:
		_, _ = fmt.Fprintln(s.parent.Output(), s.replay(config))
	}
	return failure
}

func (s *session) replay(config *job.Config) string {
	race := ""
	if config.Race {
		race = raceVariable + "=1 "
	}
	pattern := strings.ReplaceAll(patternOf(s.parent), "'", `'\''`)
	return fmt.Sprintf("Replay: %s%s=%d go test -run '%s'", race, seedVariable, config.Seed, pattern)
}
