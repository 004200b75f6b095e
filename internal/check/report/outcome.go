// Package report describes a finished run: to a person as one HTML page, and to a CI service as SARIF.
package report

import (
	"reflect"
	"slices"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Outcome is all that is known of a run.
type Outcome struct {
	Command string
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
		if !slices.ContainsFunc(all, func(f *finding.Finding) bool {
			return f.Headline == note.Headline && reflect.DeepEqual(f.Sides, note.Sides)
		}) {
			all = append(all, note)
		}
	}
	return all
}
