package main

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/internal/toolchain"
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
		return err
	})
	flags.Func("allow", "go on past a `KIND` of finding; may be repeated, or a list with commas", func(text string) error {
		for check := range strings.SplitSeq(text, ",") {
			if err := finding.CheckAllowable(check); err != nil {
				return err
			}
			v.config.Allow = append(v.config.Allow, check)
		}
		return nil
	})
	v.wrappers = append(v.wrappers, func(next runner) runner {
		return func(p plan) *job.Failure {
			switch {
			case runs > 0 && v.debugger != nil:
				return cannotStart(errors.New("-gdb takes one run: give it the -seed that -explore prints"))
			case runs > 0:
				return explore(p, runs, replayable(flags, next))
			case p.config.Seeded:
				return replayable(flags, next)(p)
			default:
				return next(p)
			}
		}
	})
}

// replayable adds to a failure the command that shows it again.
func replayable(flags *flag.FlagSet, next runner) runner {
	return func(p plan) *job.Failure {
		failure := next(p)
		if failure == nil || failure.Status == 0 {
			return failure
		}
		if failure.Finding == nil {
			failure.Finding = &finding.Finding{Kind: finding.Error, Headline: "the job ended with status " + strconv.Itoa(failure.Status)}
		}
		failure.Finding.Advice = append(failure.Finding.Advice, "Replay: "+replayLine(flags, os.Args, p.config.Seed))
		return failure
	}
}

// replayLine is the command line with this seed in place of its own -seed and -explore.
func replayLine(flags *flag.FlagSet, command []string, seed uint64) string {
	program := len(command) - flags.NArg()
	rest := command[program:]
	if slices.Contains(command, ":") { // the flags of several programs are spread out, so the seed goes first
		program, rest = 1, withoutSchedule(command[1:])
	}
	line := toolchain.ShellLine(slices.Concat(
		command[:1], withoutSchedule(command[1:program]), []string{"-seed", strconv.FormatUint(seed, 10)}, rest)...)
	if inherited, _ := toolchain.ShellWords(os.Getenv(flagsVariable)); len(inherited) > 0 {
		return flagsVariable + "=" + toolchain.ShellLine(toolchain.ShellLine(withoutSchedule(inherited)...)) + " " + line
	}
	return line
}

func withoutSchedule(words []string) (kept []string) {
	for i := 0; i < len(words); i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !strings.HasPrefix(words[i], "-") || name != "seed" && name != "explore" {
			kept = append(kept, words[i])
		} else if !joined {
			i++
		}
	}
	return kept
}
