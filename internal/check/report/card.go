package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// The calls that a card lists: so many of each of so many ranks.
const (
	leadUpCalls = 4
	leadUpRanks = 4
)

// A card shows one finding.
type card struct {
	*finding.Finding
	Graph      *graph
	Strips     *strips
	HasCallers bool
	Excerpts   []excerpt
	Stderr     []lastWords
	LeadUp     []step

	at    time.Duration
	ranks []int // the ordinals of some that it names
}

// lastWords is the end of a process's standard error.
type lastWords struct{ Who, Text string }

// A step is a call that came before a finding.
type step struct {
	Who string
	trace.Call
}

func (p *page) newCard(f *finding.Finding) card {
	c := card{Finding: f, Graph: newGraph(f), Strips: newStrips(f), at: p.timeOf(f)}
	lines := newListing(p.Source.files)
	var names []string
	for _, side := range f.Sides {
		lines.mark(side.Where, side.Who)
		frames := side.Folded()
		for _, frame := range frames {
			if !frame.System {
				lines.add(frame.Where)
			}
		}
		c.HasCallers, names = c.HasCallers || len(frames) > 1, append(names, firstOf(side.Who))
	}
	c.Excerpts = lines.Excerpts()
	if p.Failure != nil && f.Headline == p.Failure.Headline {
		for _, who := range slices.Sorted(maps.Keys(p.Run.Processes)) {
			process := p.Run.Processes[who]
			// A rank that aborts has ended the job, and has likely said why.
			if process.Ending == trace.Failed || f.Check == "abort" && slices.Contains(names, who) {
				names, c.Stderr = append(names, who), append(c.Stderr, lastWords{who, process.Stderr})
			}
		}
	}
	for _, name := range names {
		ordinal := slices.IndexFunc(p.Run.Ranks, func(r trace.Rank) bool { return r.Name == name })
		if ordinal >= 0 && len(c.ranks) < leadUpRanks && !slices.Contains(c.ranks, ordinal) {
			c.ranks = append(c.ranks, ordinal)
			c.LeadUp = append(c.LeadUp, stepsBefore(c.at, name, p.histories[ordinal])...)
		}
	}
	slices.SortStableFunc(c.LeadUp, func(a, b step) int { return cmp.Compare(a.Start, b.Start) })
	return c
}

// firstOf turns "ranks 2-5, 7 of spawn 1" into "rank 2 of spawn 1".
func firstOf(who string) string {
	return regexp.MustCompile(`^(?:rank|PE)s? (\d+).*?( of spawn \d+)?$`).ReplaceAllString(who, "rank $1$2")
}

func stepsBefore(at time.Duration, who string, h trace.History) (steps []step) {
	if slices.ContainsFunc(h.Omitted, func(gap trace.Span) bool { return gap.Start <= at && at < gap.End }) {
		return nil
	}
	end, _ := slices.BinarySearchFunc(h.Calls, at, func(c trace.Call, at time.Duration) int { return cmp.Compare(c.Start, at) })
	for _, call := range h.Calls[max(0, end-leadUpCalls):end] {
		steps = append(steps, step{who, call})
	}
	return steps
}
