package main

import (
	"errors"
	"flag"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/engine/job"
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
	flags.Func("explore", "run `N` such schedules, from -seed or 1 on, and stop at the first failure", func(text string) (err error) {
		runs, err = positive(text, "schedule")
		v.explores = true
		return err
	})
	v.schedule = func(next runner) runner {
		return func(p plan) *job.Failure {
			switch {
			case runs > 0 && v.debugger != nil:
				return launch.CannotStart(errors.New("-gdb takes one run: give it the -seed that -explore prints"))
			case runs > 0:
				return explore(p, runs, replayable(v.written, next))
			case p.config.Seeded:
				return replayable(v.written, next)(p)
			default:
				return next(p)
			}
		}
	}
}
