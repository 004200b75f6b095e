package main

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// replayable adds to a failure the command that shows it again.
func replayable(written []clause, next runner) runner {
	return func(p plan) *job.Failure {
		failure := next(p)
		if failure == nil || failure.Status == 0 {
			return failure
		}
		if failure.Finding == nil {
			failure.Finding = &finding.Finding{Kind: finding.Error, Headline: "the job ended with status " + strconv.Itoa(failure.Status)}
		}
		failure.Finding.Advice = append(failure.Finding.Advice, "Replay: "+replayLine(os.Args[0], written, p.config.Seed))
		return failure
	}
}

// replayLine is the command line with this seed in place of its own -seed and -explore.
func replayLine(launcher string, written []clause, seed uint64) string {
	words := []string{launcher}
	for i, p := range written {
		flags := withoutSchedule(p.flags)
		if i == 0 {
			end := len(flags)
			if end > 0 && flags[end-1] == "--" {
				end--
			}
			flags = slices.Insert(flags, end, "-seed", strconv.FormatUint(seed, 10))
		} else {
			words = append(words, ":")
		}
		words = slices.Concat(words, flags, p.command)
	}
	line := toolchain.ShellLine(words...)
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
