package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/report"
	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

func init() { flagGroups = append(flagGroups, outputFlags) }

// recorded holds a run's recording, once there is one.
type recorded struct{ *trace.Recording }

// An output is a file that describes the run.
type output struct {
	flag, usage string
	begins      string // as all such files do
	needs       trace.Detail
	write       func(*report.Outcome, io.Writer) error

	path string
	file *os.File
}

func outputFlags(flags *flag.FlagSet, v *invocation) {
	outputs := []*output{ // the one that needs most comes first
		{flag: "trace", usage: "write a timeline for Perfetto to `FILE`", begins: trace.TimelineStart, needs: trace.Timeline, write: writeTimeline},
		{flag: "report", usage: "write the findings, traffic and times to `FILE`, as one HTML page", begins: report.PageStart, needs: trace.Totals, write: (*report.Outcome).WritePage},
		{flag: "findings", usage: "write the findings to `FILE`, as SARIF", begins: report.SARIFStart, needs: trace.Notes, write: (*report.Outcome).WriteSARIF},
	}
	for _, o := range outputs {
		flags.Func(o.flag, o.usage, func(path string) error {
			if o.path = path; path == "" {
				return errors.New("give the name of a file")
			}
			return nil
		})
	}
	// The files are written once, around any exploration. Each run within has a recording of its own.
	v.describe = func(next runner) runner {
		return func(p plan) *job.Failure {
			if outputs = slices.DeleteFunc(outputs, func(o *output) bool { return o.path == "" }); len(outputs) == 0 {
				return next(p)
			}
			return described(p, v.parts, outputs, next)
		}
	}
	// An earlier run's files must not pass for this one's. Any other file may be a misplaced argument, and is spared.
	v.describeRefusal = func(err error) {
		outputs = slices.DeleteFunc(outputs, (*output).isForeign)
		v.describe(func(plan) *job.Failure { return launch.CannotStart(err) })(plan{config: v.config})
	}
	v.record = func(next runner) runner {
		return func(p plan) *job.Failure {
			if p.recorded == nil {
				return next(p)
			}
			return recording(p, outputs[0].needs, next)
		}
	}
}

func (o *output) isForeign() bool {
	if info, err := os.Stat(o.path); err != nil || !info.Mode().IsRegular() {
		return err == nil
	}
	file, err := os.Open(o.path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(o.begins))))
	return len(start) > 0 && string(start) != o.begins
}

func recording(p plan, detail trace.Detail, run runner) *job.Failure {
	r, err := trace.Start()
	if err != nil {
		return launch.CannotStart(err)
	}
	defer r.Stop()
	p.recorded.Recording, p.config.Settings = r, maps.Clone(p.config.Settings)
	if detail != trace.Notes {
		p.spec.Witness = r
	}
	p.spec.Files = append(slices.Clip(p.spec.Files), r.Offer(p.config.Settings, launch.FirstFile+len(p.spec.Files), detail))
	return run(p)
}

func described(p plan, parts []*part, outputs []*output, run runner) *job.Failure {
	if err := create(outputs, parts); err != nil {
		return launch.CannotStart(err)
	}
	p.recorded = new(recorded)
	date := time.Now()
	failure := run(p)
	defer p.recorded.Close()
	outcome := &report.Outcome{
		Command: toolchain.ShellLine(append([]string{"simrun"}, os.Args[1:]...)...), Date: date, Version: version(),
		Program: p.config.Program, Ranks: p.config.Size, Race: p.config.Race, Run: p.recorded.Read(),
	}
	if failure != nil {
		outcome.Status, outcome.Failure = failure.Status, failure.Finding
	}
	for _, o := range outputs {
		if err := cmp.Or(o.write(outcome, o.file), o.file.Close()); err != nil {
			fmt.Fprintf(os.Stderr, "simrun: error: -%s: %v\n", o.flag, err)
			failure = cmp.Or(failure, &job.Failure{Status: finding.Error.Status()})
		}
	}
	return failure
}

// create opens the files before the run, so that a wrong name costs no time. It empties none until all are open.
func create(outputs []*output, parts []*part) (err error) {
	for i, o := range outputs {
		for _, p := range parts {
			if slices.ContainsFunc(p.command, func(word string) bool { return sameFile(word, o.path) }) {
				return fmt.Errorf("-%s would overwrite %s, which is the program or one of its arguments", o.flag, o.path)
			}
		}
		for _, earlier := range outputs[:i] {
			if sameFile(earlier.path, o.path) {
				return fmt.Errorf("-%s and -%s name the same file, %s", earlier.flag, o.flag, o.path)
			}
		}
		if o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
			return fmt.Errorf("-%s: %w", o.flag, err)
		}
	}
	for _, o := range outputs {
		if info, _ := o.file.Stat(); info != nil && info.Size() > 0 { // which that of a pipe or a terminal is not
			err = cmp.Or(err, o.file.Truncate(0))
		}
	}
	return err
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func writeTimeline(o *report.Outcome, w io.Writer) error {
	if o.Run.Cut() {
		fmt.Fprintln(os.Stderr, "simrun: warning:", trace.CutNotice)
	}
	for _, gap := range o.Run.Gaps {
		fmt.Fprintln(os.Stderr, "simrun: warning: the trace is incomplete.", gap)
	}
	return o.Run.WriteTimeline(w, o.Command, o.Findings())
}
