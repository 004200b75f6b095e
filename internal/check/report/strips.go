package report

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// strips draws a race: a stretch of memory, with the bytes of one access above it and of the other below.
type strips struct {
	Sides   [2]strip
	Shared  bar
	Caption string
}

type strip struct {
	finding.Side
	Bars []bar
}

// A bar is a stretch of a strip, in percent.
type bar struct {
	X, Middle, Width float64
	Label            string // empty where it would not fit
}

func newStrips(f *finding.Finding) *strips {
	if len(f.Sides) != 2 || f.Clash == nil && f.Kind != finding.Race {
		return nil
	}
	c := f.Clash
	if c == nil { // which bytes of a buffer were changed is not known
		whole := bar{X: 25, Middle: 50, Width: 50}
		return &strips{Sides: [2]strip{{f.Sides[0], []bar{whole}}, {f.Sides[1], []bar{whole}}}, Shared: bar{25, 50, 50, "the buffer"}}
	}
	view := viewOf(c)
	s := &strips{
		Shared:  barOf(c.Shared, view),
		Caption: fmt.Sprintf("The middle strip is %s. The two meet at its bytes %s.", c.Memory, rangeText(c.Shared)),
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

func rangeText(r finding.Range) string { return fmt.Sprintf("%d..%d", r.Start, r.End-1) }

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
	const characterWidth = 0.85
	scale := 100 / float64(view.End-view.Start)
	start, end := max(r.Start, view.Start), min(r.End, view.End)
	b := bar{X: float64(start-view.Start) * scale, Width: float64(end-start) * scale}
	if b.Middle = b.X + b.Width/2; b.Width > characterWidth*float64(len(rangeText(r))) {
		b.Label = rangeText(r)
	}
	return b
}
