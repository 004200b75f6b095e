package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// These bound each of the two passes over a failure's choices, and the story.
const (
	passRuns      = 48
	passTime      = 10 * time.Second
	longestStory  = 16
	leastPatience = 5 * time.Second // for a run, which may hang in another way than the failure did
)

// A seed's finding is printed only after its story, which therefore must not take long.
const (
	longestExplained = 4096 // steps
	explainingTime   = 3 * passTime
)

type shrinking struct {
	*Explorer
	failure  *job.Failure
	patience int
	shows    bool // the small run takes the place of the first
	limit    time.Duration
}

// Explain adds a story to the failure of a seeded run, whose steps a director has noted. It gives the file
// in which it has saved the schedule, or nothing if the failure does not come down to steps.
func (e *Explorer) Explain(failure *job.Failure, noted *search.Trace, took time.Duration) (saved string) {
	var kind finding.Kind
	if failure.Finding != nil {
		kind = failure.Finding.Kind
	}
	// A race or misuse among transfers alone is found in any order, and already names both sides.
	matters := func(n search.Node) bool {
		return n.ID.Kind != search.Land || kind != finding.Race && kind != finding.Misuse
	}
	if kind == finding.Timeout || len(noted.Nodes) > longestExplained || took > passTime || !slices.ContainsFunc(noted.Nodes, matters) {
		return ""
	}
	e.began, e.Timeout = time.Now(), min(cmp.Or(e.Timeout, explainingTime), explainingTime)
	s := &shrinking{Explorer: e, failure: failure, limit: leastPatience + 10*took}
	trace, again := s.try(search.Plan{Order: steps(noted, anyNode)}, never)
	if again == nil {
		return ""
	}
	return s.explain(trace, took)
}

func anyNode(search.Node) bool    { return true }
func involved(n search.Node) bool { return n.Involved }

func steps(trace *search.Trace, wanted func(search.Node) bool) (ids []search.ID) {
	for _, n := range trace.Nodes {
		if wanted(n) {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// try gives the run's failure if that is the one to be explained.
func (s *shrinking) try(plan search.Plan, shows func(*job.Failure) bool) (*search.Trace, *job.Failure) {
	plan.Patience = s.patience
	trace, failure := s.direct(plan, s.limit, shows)
	if !same(failure, s.failure) {
		return trace, nil
	}
	return trace, failure
}

// budget gives a function that reports whether a pass may make one more run.
func (s *shrinking) budget() func() bool {
	runs, began := 0, time.Now()
	return func() bool {
		runs++
		return runs <= passRuns && time.Since(began) < passTime && !s.overdue() && !s.Cancelled()
	}
}

func (s *shrinking) explain(trace *search.Trace, took time.Duration) (saved string) {
	s.limit = leastPatience + 10*took
	trace = s.drop(trace)
	shows := func(f *job.Failure) bool { return s.shows && same(f, s.failure) }
	for _, wanted := range []func(search.Node) bool{involved, anyNode} {
		order := steps(trace, wanted)
		told, again := s.try(search.Plan{Order: order, Tell: true}, shows)
		if again == nil || told.Followed < len(order) {
			continue
		}
		story := s.story(told, order)
		if s.shows {
			s.failure = again
		}
		return s.save(order, story)
	}
	return ""
}

func (s *shrinking) save(order []search.ID, story []string) string {
	worded(s.failure).Story = story
	path, err := (&search.Schedule{Ranks: s.Config.Size, Steps: order, Story: story}).Save()
	if err != nil {
		Advise(s.failure, "The schedule could not be saved: "+err.Error())
		return ""
	}
	return path
}

// drop leaves ever smaller runs of the choices to the first schedule's rules, wherever the failure stays.
func (s *shrinking) drop(trace *search.Trace) *search.Trace {
	order, mayRun := steps(trace, involved), s.budget()
	for size := len(order); size > 0; size /= 2 {
		for at := 0; at < len(order) && mayRun(); {
			fewer := slices.Concat(order[:at], order[min(at+size, len(order)):])
			if smaller, again := s.try(search.Plan{Order: fewer}, never); again != nil {
				order, trace = fewer, smaller
			} else {
				at += size
			}
		}
	}
	return trace
}

// story tells the choices without which the failure goes away, and those that there was no time to try.
func (s *shrinking) story(told *search.Trace, order []search.ID) (lines []string) {
	mayRun := s.budget()
	for _, n := range slices.Backward(told.Nodes) {
		if !n.Contested {
			continue
		}
		if mayRun() {
			if trace, again := s.try(search.Plan{Order: order, Hold: []search.ID{n.ID}}, never); again != nil || trace.Redundant && n.ID.Kind != search.Leave {
				continue
			}
		}
		lines = append(lines, n.Story)
	}
	slices.Reverse(lines)
	if lines = folded(lines); len(lines) > longestStory {
		earlier := len(lines) - longestStory + 1
		lines = append([]string{fmt.Sprintf("(%d earlier lines are left out)", earlier)}, lines[earlier:]...)
	}
	return lines
}

// folded gives equal lines that follow each other once.
func folded(lines []string) (short []string) {
	for len(lines) > 0 {
		times := 1
		for times < len(lines) && lines[times] == lines[0] {
			times++
		}
		if short = append(short, lines[0]); times > 1 {
			short[len(short)-1] += fmt.Sprintf(" (%d times)", times)
		}
		lines = lines[times:]
	}
	return short
}
