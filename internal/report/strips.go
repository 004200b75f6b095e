package report

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// strips draws a race: a stretch of memory, with the bytes of one access above it and of the other below.
type strips struct {
	Sides       [2]strip
	Memory      string
	Shared      bar
	SharedText  string
	First, Last int64
	Measured    bool // the bytes are known
}

type strip struct {
	finding.Side
	Bars []bar
}

// A bar is a stretch of a strip, in percent.
type bar struct{ X, Width float64 }

func newStrips(f *finding.Finding) *strips {
	if len(f.Sides) != 2 || f.Clash == nil && f.Kind != finding.Race {
		return nil
	}
	c := f.Clash
	if c == nil {
		whole := finding.Range{End: 1}
		c = &finding.Clash{Memory: "the buffer", Shared: whole, Touched: [2][]finding.Range{{whole}, {whole}}}
	}
	view := viewOf(c)
	s := &strips{
		Memory: c.Memory, Shared: barOf(c.Shared, view), First: view.Start, Last: view.End - 1, Measured: f.Clash != nil,
		SharedText: fmt.Sprintf("both touch bytes %d..%d", c.Shared.Start, c.Shared.End-1),
	}
	for side, ranges := range c.Touched {
		s.Sides[side].Side = f.Sides[side]
		for _, r := range ranges {
			if r.End > view.Start && r.Start < view.End {
				s.Sides[side].Bars = append(s.Sides[side].Bars, barOf(r, view))
			}
		}
	}
	return s
}

// viewOf holds both accesses with a margin, unless the shared bytes would then be too thin to see.
func viewOf(c *finding.Clash) finding.Range {
	const maxZoom = 64
	hull, reach := c.Shared, maxZoom*(c.Shared.End-c.Shared.Start)
	for _, ranges := range c.Touched {
		for _, r := range ranges {
			hull = finding.Range{Start: min(hull.Start, r.Start), End: max(hull.End, r.End)}
		}
	}
	hull = finding.Range{Start: max(hull.Start, c.Shared.Start-reach), End: min(hull.End, c.Shared.End+reach)}
	margin := max((hull.End-hull.Start)/8, min(c.Shared.End-c.Shared.Start, 8))
	return finding.Range{Start: max(0, hull.Start-margin), End: hull.End + margin}
}

func barOf(r, view finding.Range) bar {
	scale := 100 / float64(view.End-view.Start)
	start, end := max(r.Start, view.Start), min(r.End, view.End)
	return bar{float64(start-view.Start) * scale, float64(end-start) * scale}
}
