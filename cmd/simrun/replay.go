package main

import (
	"os"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/explore"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// adviseReplay adds to a failure the command that shows it again.
func adviseReplay(failure *job.Failure, written []clause, flag, value string) {
	if failure != nil && failure.Status != 0 {
		explore.Advise(failure, "Replay: "+replayLine(os.Args[0], written, flag, value))
	}
}

// replayLine is the command line with this flag in place of its own -seed and -explore.
func replayLine(launcher string, written []clause, flag, value string) string {
	words := []string{launcher}
	for i, p := range written {
		flags := withoutSchedule(p.flags)
		if i == 0 {
			end := len(flags)
			if end > 0 && flags[end-1] == "--" {
				end--
			}
			flags = slices.Insert(flags, end, flag, value)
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
