package explore

import (
	"cmp"
	"fmt"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// extremeSeeds run after a search. Some misuse, such as a ready send that comes early, shows in the order of calls that are no steps.
const extremeSeeds = 4

// A Verdict is how a search has ended. Without a Failure it is a proof.
type Verdict struct {
	Schedules int
	Failure   *job.Failure
	// One of these may say how to see the failure again.
	Saved string
	Seed  uint64
}

// Proof words a verdict that has no failure. howToCheck is how the user asks for the check for races.
func (e *Explorer) Proof(v Verdict, howToCheck string) string {
	text := fmt.Sprintf("simrun: all %d schedules pass\n", v.Schedules)
	if !e.Config.Race {
		text += "simrun: that assumes that there is no data race, which " + howToCheck + " would check\n"
	}
	return text
}

type outcome struct {
	branch  *search.Branch
	trace   *search.Trace
	failure *job.Failure
	took    time.Duration
}

type walk struct {
	*Explorer
	tree      *search.Tree
	first     outcome
	schedules int
	gap       string
}

// All runs every schedule that can differ, until one fails.
func (e *Explorer) All() Verdict {
	e.began = time.Now()
	w := &walk{Explorer: e, tree: search.NewTree()}
	for width := max(e.Width, 1); ; width = 1 {
		o, stopped := w.runBranches(width)
		switch {
		case !stopped:
			return w.conclude()
		case width > 1 && !w.Cancelled() && !w.overdue() && (o.failure == nil || o.failure.Status != finding.Misuse.Status()):
			w.tree.Retry(o.branch) // runs side by side can spoil each other's files, so what is no finding must recur alone
		default:
			return w.stoppedAt(o)
		}
	}
}

func (w *walk) runBranch(b *search.Branch) outcome {
	began := time.Now()
	trace, failure := w.direct(b.Plan, 0, failed)
	return outcome{b, trace, failure, time.Since(began)}
}

// runBranches stops at the first run that fails or does not repeat. Any others that do are left in the tree.
func (w *walk) runBranches(width int) (first outcome, stopped bool) {
	outcomes, running := make(chan outcome, width), 0
	for {
		for ; !stopped && running < width && w.tree.Open() > 0; running++ {
			if b := w.tree.Next(); width == 1 {
				outcomes <- w.runBranch(b)
			} else {
				go func() { outcomes <- w.runBranch(b) }()
			}
		}
		if running == 0 {
			return first, stopped
		}
		o := <-outcomes
		switch running--; {
		case o.failure == nil && o.branch.Repeats(o.trace):
			if w.add(o); !stopped && w.tree.Open()+running > 0 && (w.overdue() || w.Cancelled()) {
				first, stopped = outcome{}, true
			}
		case stopped:
			w.tree.Retry(o.branch)
		default:
			first, stopped = o, true
		}
	}
}

func (w *walk) add(o outcome) {
	if w.schedules++; w.tree.Add(o.branch, o.trace) {
		w.schedules, w.gap = 0, ""
	} else if w.gap = cmp.Or(w.gap, o.trace.Gap); len(o.branch.Plan.Hold) == 0 && o.branch.Plan.Doubt == 0 {
		w.first = o
	}
	if w.Progress != nil {
		w.Progress(w.schedules, w.tree.Open())
	}
}

func (w *walk) stoppedAt(o outcome) Verdict {
	if v, stopped := w.cutShort(o.failure, o.took); stopped {
		return v
	} else if o.failure == nil {
		return w.unrepeatable()
	}
	v := Verdict{Schedules: w.schedules + 1}
	s := &shrinking{Explorer: w.Explorer, failure: o.failure, patience: o.branch.Plan.Patience, shows: true}
	if v.Saved = s.explain(o.trace, o.took); v.Saved == "" && (w.overdue() || w.Cancelled()) {
		v.Saved = s.save(steps(o.trace, anyNode), nil)
	} else if v.Saved == "" {
		Advise(s.failure, "The same choices did not fail in the same way again, so the program also depends on something else.")
	}
	v.Failure = s.failure
	return v
}

// cutShort gives the verdict if a run, which may have failed, is the last through no fault of the program.
func (w *walk) cutShort(failure *job.Failure, took time.Duration) (v Verdict, stopped bool) {
	var f finding.Finding
	if failure != nil && failure.Finding != nil {
		f = *failure.Finding
	}
	switch {
	case w.Cancelled():
		return w.incomplete(finding.Error, "it was interrupted"), true
	case f.Kind == finding.Timeout || failure == nil && w.overdue():
		if v = w.incomplete(finding.Timeout, "it was still running after "+w.Timeout.String()); took > w.Timeout/2 {
			v.Failure.Finding.Sides = f.Sides // one run has taken the time
		}
		return v, true
	case f.Check == job.UnsearchableCheck:
		return w.afterSeeds(w.incomplete(finding.Error, f.Headline)), true
	}
	return v, false
}

func (w *walk) incomplete(kind finding.Kind, why string) Verdict {
	far := "It had run " + finding.Count(w.schedules, "schedule") + " without a failure"
	if known := w.tree.Open(); known > 0 {
		far += fmt.Sprintf(", and knew of %d more, each of which may lead to others", known)
	}
	return Verdict{Schedules: w.schedules, Failure: problem(kind, "the search is incomplete: "+why, far+".")}
}

func (w *walk) unrepeatable() Verdict {
	v := w.incomplete(finding.Error, "the program made different calls under the same choices")
	Advise(v.Failure, "It may depend on a clock, a random number, a thread, outside input, or what an earlier run has left.")
	return v
}

// conclude follows the last branch. The first schedule runs once more, since nothing else has compared its end.
func (w *walk) conclude() Verdict {
	trace, failure := w.direct(w.first.branch.Plan, 0, always)
	if v, stopped := w.cutShort(failure, 0); stopped {
		return v
	} else if failure != nil {
		Advise(failure, "The same choices had passed before, so the program also depends on something else.")
		return Verdict{Schedules: w.schedules, Failure: failure}
	} else if trace.Calls != w.first.trace.Calls || len(trace.Nodes) != len(w.first.trace.Nodes) {
		return w.unrepeatable()
	}
	if w.gap != "" {
		return w.afterSeeds(w.incomplete(finding.Error, w.gap))
	}
	return w.afterSeeds(Verdict{Schedules: w.schedules})
}

// afterSeeds gives the verdict, unless one of the extreme seeds has a worse one.
func (w *walk) afterSeeds(verdict Verdict) Verdict {
	config := w.Config
	for config.Seeded, config.Seed = true, 1; config.Seed <= extremeSeeds; config.Seed++ {
		failure := w.run(config, 0, failed)
		if v, stopped := w.cutShort(failure, 0); stopped {
			return v
		} else if failure != nil {
			return Verdict{Schedules: w.schedules, Failure: failure, Seed: config.Seed}
		}
	}
	return verdict
}

// Advise adds a last line to a failure.
func Advise(f *job.Failure, line string) { worded(f).Advice = append(worded(f).Advice, line) }

func worded(f *job.Failure) *finding.Finding {
	if f.Finding == nil {
		f.Finding = &finding.Finding{Kind: finding.Error, Headline: fmt.Sprint("the job ended with status ", f.Status)}
	}
	return f.Finding
}
