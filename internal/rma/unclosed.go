package rma

import (
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// CheckClosed is CheckFree with the calls that an open epoch goes back to. The verb is what cannot be done to the window.
func (w *Window) CheckClosed(verb string) error {
	err := w.requireNoAccess(verb)
	if err == nil {
		return w.requireNoExposure(verb)
	}
	problem, r := fault.Of(err), w.rank
	if len(w.locks) > 0 {
		problem = problem.With(r.Job.Side(r.ID, w.locks[slices.Min(slices.Collect(maps.Keys(w.locks)))].site, ""))
	}
	if site := w.queue.Unfinished(); site != 0 {
		problem = problem.With(r.Job.Side(r.ID, site, "is not complete"))
	}
	return problem
}
