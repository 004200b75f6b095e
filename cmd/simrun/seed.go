package main

import (
	"errors"
	"flag"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/engine/explore"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/launch"
)

func init() { flagGroups = append(flagGroups, scheduleFlags) }

func scheduleFlags(flags *flag.FlagSet, v *invocation) {
	runs := 0
	flags.Func("seed", "run the repeatable, hostile schedule number `N`", func(text string) (err error) {
		if v.config.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("it is not a whole number from 0 up")
		}
		v.config.Seeded = true
		return nil
	})
	all := false
	flags.Func("explore", "run `N` such schedules, from -seed or 1 on, or all that can differ, and stop at the first failure", func(text string) (err error) {
		if runs, all, v.explores = 0, text == "all", true; !all {
			runs, err = positive(text, "schedule")
		}
		return err
	})
	var saved *search.Schedule
	flags.Func("schedule", "replay the failure that -explore has saved in `FILE`", func(path string) (err error) {
		saved, err = search.Load(path)
		v.explores = true
		return err
	})
	v.schedule = func(next runner) runner {
		return func(p plan) *job.Failure {
			switch {
			case saved != nil:
				return replaySaved(p, saved, next)
			case (all || runs > 0) && v.debugger != nil:
				return launch.CannotStart(errors.New("-gdb takes one run: give it the -seed or -schedule that -explore prints"))
			case all && p.config.Seeded:
				return launch.CannotStart(errors.New("-explore all takes no -seed"))
			case all:
				return exploreAll(p, v.written, next)
			case runs > 0:
				return exploreSeeds(p, runs, v.written, next)
			}
			failure := next(p)
			if p.config.Seeded {
				adviseReplay(failure, v.written, "-seed", strconv.FormatUint(p.config.Seed, 10))
			}
			return failure
		}
	}
}

func replaySaved(p plan, saved *search.Schedule, run runner) *job.Failure {
	if err := saved.Fits(p.config.Size); err != nil {
		return launch.CannotStart(err)
	}
	return explore.Replay(saved, p.config, func(config job.Config) *job.Failure {
		p.config = config
		return run(p)
	})
}
