// Package explore runs a job again and again: under every schedule that can differ, or to make a failure small.
// The command and the tests of Go programs each say how one run is made.
package explore

import (
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Explorer explores one job.
type Explorer struct {
	Config job.Config
	// Run carries out one run, with its output held back. It is called from Width goroutines at once.
	Run     func(Run) *job.Failure
	Width   int
	Timeout time.Duration   // of all the runs together; 0 for none
	Cancel  <-chan struct{} // closed to interrupt them
	// Progress, if set, is told how many schedules have run, and how many more are known.
	Progress func(done, known int)

	began time.Time
}

// A Run is one execution of the job.
type Run struct {
	Config  job.Config
	Timeout time.Duration
	// Shows says whether the output of a run that ends so replaces that which is to be shown.
	Shows func(*job.Failure) bool
}

func never(*job.Failure) bool    { return false }
func always(*job.Failure) bool   { return true }
func failed(f *job.Failure) bool { return f != nil }

// run gives nil for a job that has ended early with status 0.
func (e *Explorer) run(config job.Config, limit time.Duration, shows func(*job.Failure) bool) *job.Failure {
	if left := max(e.Timeout-time.Since(e.began), time.Millisecond); e.Timeout > 0 && (limit == 0 || left < limit) {
		limit = left
	}
	real := func(f *job.Failure) *job.Failure {
		if f != nil && f.Status == 0 {
			return nil
		}
		return f
	}
	return real(e.Run(Run{config, limit, func(f *job.Failure) bool { return shows(real(f)) }}))
}

func (e *Explorer) direct(plan search.Plan, limit time.Duration, shows func(*job.Failure) bool) (*search.Trace, *job.Failure) {
	config, d := e.Config, search.NewDirector(plan)
	config.Direct(d)
	failure := e.run(config, limit, shows)
	trace := d.Trace // so that the director can be freed
	return &trace, failure
}

// Cancelled reports whether Cancel is closed.
func (e *Explorer) Cancelled() bool {
	select {
	case <-e.Cancel:
		return true
	default:
		return false
	}
}

func (e *Explorer) overdue() bool { return e.Timeout > 0 && time.Since(e.began) >= e.Timeout }

// same reports whether two runs have failed in the same way, at the same lines.
func same(a, b *job.Failure) bool {
	if a == nil || b == nil || a.Status != b.Status {
		return false
	} else if a.Finding == nil || b.Finding == nil {
		return a.Finding == b.Finding
	}
	return a.Finding.Kind == b.Finding.Kind && a.Finding.Check == b.Finding.Check && slices.Equal(places(a.Finding), places(b.Finding))
}

func places(f *finding.Finding) (all []string) {
	for _, side := range f.Sides {
		all = append(all, side.Where)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Replay runs a saved schedule once. It is a failure if the program no longer fits.
func Replay(s *search.Schedule, config job.Config, run func(job.Config) *job.Failure) *job.Failure {
	d := search.NewDirector(search.Plan{Order: s.Steps})
	config.Direct(d)
	config.Replays = true
	failure := run(config)
	switch parting := s.Parting(&d.Trace); {
	case parting == "":
	case failure == nil || failure.Status == 0:
		return problem(finding.Error, parting, "The job went on from there, and passed. Explore again to see whether another schedule still fails.")
	case failure.Finding != nil:
		failure.Finding.Advice = append(failure.Finding.Advice, "Before this, "+parting+".")
	default:
		failure.Finding = problem(finding.Error, parting).Finding
	}
	return failure
}

func problem(kind finding.Kind, headline string, advice ...string) *job.Failure {
	return &job.Failure{Status: kind.Status(), Finding: &finding.Finding{Kind: kind, Check: job.UnsearchableCheck, Headline: headline, Advice: advice}}
}
