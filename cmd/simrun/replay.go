package main

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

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
