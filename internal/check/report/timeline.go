package report

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A timeline is what timeline.js draws. Its times are nanoseconds.
type timeline struct {
	Length   time.Duration `json:"length"`
	Sites    []site        `json:"sites"`
	Ranks    []rankHistory `json:"ranks"`
	Findings []findingMark `json:"findings"`
}

type site struct {
	Call   string `json:"call"`
	Place  string `json:"place"`
	Anchor string `json:"anchor"`
}

type findingMark struct {
	Kind  finding.Kind  `json:"kind"`
	At    time.Duration `json:"at"`
	Ranks []int         `json:"ranks,omitempty"`
}

// A rankHistory has its events as lists of numbers, which are far shorter than objects. Each begins with its start, length and lane.
type rankHistory struct {
	Name    string        `json:"name"`
	Ending  string        `json:"ending,omitempty"`
	EndedAt time.Duration `json:"endedAt"`
	Calls   [][]int64     `json:"calls,omitempty"` // site, count, unfinished
	Waits   [][]int64     `json:"waits,omitempty"` // peer
	Moves   [][]int64     `json:"moves,omitempty"` // peer, bytes, outward, message
	Omitted [][]int64     `json:"omitted,omitempty"`
}

func numbers(s trace.Span, rest ...int64) []int64 {
	return append([]int64{int64(s.Start), int64(s.End - s.Start), int64(s.Lane)}, rest...)
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func (p *page) newTimeline() *timeline {
	if len(p.histories) == 0 {
		return nil
	}
	t, indexes := &timeline{Length: p.Run.Length, Sites: []site{}, Findings: []findingMark{}}, map[trace.Site]int64{}
	siteIndex := func(s trace.Site) int64 {
		if _, known := indexes[s]; !known {
			to := p.Source.link(s.Place)
			indexes[s], t.Sites = int64(len(t.Sites)), append(t.Sites, site{s.Call, to.Title, to.Anchor})
		}
		return indexes[s]
	}
	for ordinal, h := range p.histories {
		rank := p.Run.Ranks[ordinal]
		r := rankHistory{Name: rankName(p.Run, ordinal), EndedAt: rank.EndedAt}
		if p.Failure != nil && rank.Ending != trace.Stopped {
			r.Ending = stateText(rank)
		}
		for _, c := range h.Calls {
			r.Calls = append(r.Calls, numbers(c.Span, siteIndex(c.Site), c.Count, bit(c.Unfinished)))
		}
		for _, w := range h.Waits {
			r.Waits = append(r.Waits, numbers(w.Span, int64(w.For)))
		}
		for _, m := range h.Moves {
			r.Moves = append(r.Moves, numbers(m.Span, int64(m.Peer), m.Bytes, bit(m.Outward), bit(m.Message)))
		}
		for _, gap := range h.Omitted {
			r.Omitted = append(r.Omitted, numbers(gap))
		}
		t.Ranks = append(t.Ranks, r)
	}
	for _, c := range p.Cards {
		t.Findings = append(t.Findings, findingMark{c.Kind, c.at, c.ranks})
	}
	return t
}
