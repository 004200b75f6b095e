package report

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/finding"
)

func TestEachSideHasAPlaceOfItsOwnInTheGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := &finding.Finding{Kind: finding.Deadlock, Sides: make([]finding.Side, rapid.IntRange(1, 25).Draw(t, "sides"))}
		side := rapid.IntRange(0, len(f.Sides)-1)
		f.Waits = rapid.SliceOf(rapid.Custom(func(t *rapid.T) finding.Wait {
			return finding.Wait{From: side.Draw(t, "from"), To: side.Draw(t, "to"), OnCycle: rapid.Bool().Draw(t, "on a cycle")}
		})).Draw(t, "waits")
		g := newGraph(f)
		var left, top, width, height float64
		if _, err := fmt.Sscan(g.ViewBox, &left, &top, &width, &height); err != nil {
			t.Fatal(err)
		}
		taken := map[[2]float64]bool{}
		for _, b := range g.Boxes {
			if taken[[2]float64{b.X, b.Y}] || b.X < left || b.Y < top || b.X+boxWidth > left+width || b.Y+boxHeight > top+height {
				t.Fatalf("%+v covers another box, or is outside %s", b, g.ViewBox)
			}
			taken[[2]float64{b.X, b.Y}] = true
		}
	})
}

func TestTheSharedBytesOfARaceCanBeSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.Int64Range(0, 1<<40)
		start := length.Draw(t, "start")
		c := &finding.Clash{Shared: finding.Range{Start: start, End: start + 1 + length.Draw(t, "length")}}
		for side := range c.Touched {
			c.Touched[side] = []finding.Range{{Start: max(0, start-length.Draw(t, "before")), End: c.Shared.End + length.Draw(t, "after")}}
		}
		s := newStrips(&finding.Finding{Kind: finding.Race, Sides: make([]finding.Side, 2), Clash: c})
		for _, b := range []bar{s.Shared, s.Sides[0].Bars[0], s.Sides[1].Bars[0]} {
			if b.X < 0 || b.X > s.Shared.X || b.X+b.Width > 100.001 || b.Width < 0.5 {
				t.Fatalf("%+v is off the strip, too thin, or misses %+v", b, s.Shared)
			}
		}
	})
}
