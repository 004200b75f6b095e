// Package report describes a finished run: to a person as one HTML page, and to a CI service as SARIF.
package report

import (
	"reflect"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Outcome is all that is known of a run.
type Outcome struct {
	Command string
	Version string // of simrun
	Date    time.Time
	Program string
	Ranks   int
	Race    bool // races were looked for
	Status  int
	Failure *finding.Finding // what ended the job, or nil
	Run     *trace.Run
}

// Findings lists the races, then what else ended the job, then the warnings.
func (o *Outcome) Findings() []*finding.Finding {
	var all []*finding.Finding
	if o.Failure != nil {
		last := *o.Failure
		last.Earlier = nil
		all = append(slices.Clone(o.Failure.Earlier), &last)
	}
	for _, note := range o.Run.Notes {
		// A race is among the notes too, and only there if the process that held the job has died.
		if !slices.ContainsFunc(all, func(f *finding.Finding) bool { return same(f, note.Finding) }) {
			all = append(all, note.Finding)
		}
	}
	return all
}

func same(a, b *finding.Finding) bool {
	return a.Headline == b.Headline && reflect.DeepEqual(a.Sides, b.Sides)
}

// timeOf is when a finding was made.
func (o *Outcome) timeOf(f *finding.Finding) time.Duration {
	for _, note := range o.Run.Notes {
		if same(f, note.Finding) {
			return note.At
		}
	}
	return o.Run.Length
}
