package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

//go:embed bench/paths.c
var benchSource string

const (
	benchUsage = "usage: simrun bench [-pes 1,2,8] [-windows 1,100] [-keys 1,100] [-json] [-source]"
	benchLimit = 10_000 // on windows, and on keys
)

func init() {
	subcommands = append(subcommands,
		subcommand{"bench", "[flags]", "time attributes, info, topologies, transfers and collectives; simrun bench -help lists the flags", bench})
}

// A timing is one path's cost in one job.
type timing struct {
	Path        string  `json:"path"`
	Ranks       int     `json:"ranks"`
	Windows     int     `json:"windows"`
	Keys        int     `json:"keys"`
	Nanoseconds float64 `json:"nanoseconds"`
}

func bench(args []string) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	ranks := countsFlag(flags, "pes", "rank", job.MaxProcesses, 1, 2, 8)
	windows := countsFlag(flags, "windows", "window", benchLimit, 1, 100)
	keys := countsFlag(flags, "keys", "key", benchLimit, 1, 100)
	asJSON := flags.Bool("json", false, "print JSON in place of the table")
	source := flags.Bool("source", false, "print the C source, which builds against any MPI, and time nothing")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Println(benchUsage)
		flags.SetOutput(os.Stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w\n  %s", err, benchUsage)
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; to run a program named bench, write ./bench\n  %s", flags.Arg(0), benchUsage)
	case *source:
		_, err := fmt.Print(benchSource)
		return err
	}

	var jobs []timing
	for _, r := range *ranks {
		for _, w := range *windows {
			for _, k := range *keys {
				jobs = append(jobs, timing{Ranks: r, Windows: w, Keys: k})
			}
		}
	}
	timings, err := timePaths(jobs)
	if err != nil {
		return err
	}
	if !*asJSON {
		return printTimings(jobs, timings)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(timings)
}

func countsFlag(flags *flag.FlagSet, name, noun string, limit int, counts ...int) *[]int {
	flags.Func(name, fmt.Sprintf("the numbers of %ss: a `LIST` with commas, each at most %d", noun, limit), func(list string) error {
		counts = nil
		for text := range strings.SplitSeq(list, ",") {
			count, err := positive(text, noun)
			if err != nil {
				return err
			}
			if count > limit {
				return fmt.Errorf("the limit is %d %ss", limit, noun)
			}
			counts = append(counts, count)
		}
		return nil
	})
	return &counts
}

// timePaths gives every path's timing for each job in turn.
func timePaths(jobs []timing) ([]timing, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	folder, err := os.MkdirTemp("", "simrun-bench")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	program := filepath.Join(folder, "paths")
	if err := os.WriteFile(program+".c", []byte(benchSource), 0o644); err != nil {
		return nil, err
	}
	if _, err := ownOutput(ctx, "cc", "-O2", "-o", program, program+".c"); err != nil {
		return nil, err
	}

	defer progress("")
	var timings []timing
	for i, t := range jobs {
		progress(fmt.Sprintf("simrun: job %d of %d", i+1, len(jobs)))
		output, err := ownOutput(ctx, "-pes", strconv.Itoa(t.Ranks), program, strconv.Itoa(t.Windows), strconv.Itoa(t.Keys))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(output) {
			if _, err := fmt.Sscan(line, &t.Path, &t.Nanoseconds); err != nil {
				return nil, fmt.Errorf("the benchmark printed %q, which is not a timing", line)
			}
			timings = append(timings, t)
		}
	}
	return timings, nil
}

// ownOutput runs simrun again, which says for itself what goes wrong.
func ownOutput(ctx context.Context, args ...string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Stderr = os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.ExitCode() > 0 {
		return "", exitStatus(failed.ExitCode())
	}
	return string(output), err
}

// printTimings has a column for each job and a line for each path.
func printTimings(jobs, timings []timing) error {
	const label = "%-24s\t"
	ranks, windows, keys := fmt.Sprintf(label, "ranks"), fmt.Sprintf(label, "windows"), fmt.Sprintf(label, "keys")
	for _, j := range jobs {
		ranks += fmt.Sprintf("  %d\t", j.Ranks)
		windows += fmt.Sprintf("  %d\t", j.Windows)
		keys += fmt.Sprintf("  %d\t", j.Keys)
	}
	lines := make([]string, len(timings)/len(jobs))
	for i, t := range timings {
		if i < len(lines) {
			lines[i] = fmt.Sprintf(label, t.Path)
		}
		lines[i%len(lines)] += fmt.Sprintf("  %.1f\t", t.Nanoseconds)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 0, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintf(table, "Median nanoseconds for each path\n%s\n%s\n%s\n%s\n", ranks, windows, keys, strings.Join(lines, "\n")) // Flush reports the error
	return table.Flush()
}
