package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// The graph's measures. Its middle is at x = 0.
const (
	boxWidth, boxHeight = 360, 62
	columnGap, rowGap   = 170, 34
	margin              = 12
	loopReach           = 46
)

// A graph draws who waits for whom. The sides go down the right column and up the left, so that a cycle
// is a ring. Those that only wait for it come below.
type graph struct {
	ViewBox string
	Boxes   []box
	Arrows  []arrow
}

type box struct {
	finding.Side
	X, Y    float64 // of the corner
	OnCycle bool
}

type arrow struct {
	Path    string
	OnCycle bool
}

func newGraph(f *finding.Finding) *graph {
	waits := slices.DeleteFunc(slices.Clone(f.Waits), func(w finding.Wait) bool {
		// Within a side of many ranks, waits are of interest only if they lead nowhere else.
		leaves := slices.ContainsFunc(f.Waits, func(other finding.Wait) bool { return other.From == w.From && other.To != w.From })
		return max(w.From, w.To) >= len(f.Sides) || w.From == w.To && leaves
	})
	if len(f.Sides) == 0 || len(waits) == 0 && f.Kind != finding.Deadlock {
		return nil
	}
	g := &graph{Boxes: make([]box, len(f.Sides))}
	ring := cycleOrder(waits)
	rows := (len(ring) + 1) / 2
	for i, side := range ring {
		switch {
		case i == 0:
			g.place(f, side, 0, 0)
		case i <= len(ring)/2:
			g.place(f, side, 1, i-1)
		default:
			g.place(f, side, 0, len(ring)-i)
		}
		g.Boxes[side].OnCycle = true
	}
	cell := 2 * rows
	for side := range f.Sides {
		if !slices.Contains(ring, side) {
			g.place(f, side, cell%2, cell/2)
			cell++
		}
	}
	for _, w := range waits {
		mutual := slices.ContainsFunc(waits, func(back finding.Wait) bool { return back.From == w.To && back.To == w.From })
		g.Arrows = append(g.Arrows, arrow{route(g.Boxes[w.From], g.Boxes[w.To], mutual), w.OnCycle})
	}
	const half = boxWidth + columnGap/2 + margin
	g.ViewBox = fmt.Sprintf("%d %d %d %d", -half, -margin, 2*half, (cell+1)/2*(boxHeight+rowGap)-rowGap+2*margin)
	return g
}

// Whole reports whether the boxes have room for all that the sides say.
func (g *graph) Whole() bool {
	return !slices.ContainsFunc(g.Boxes, func(b box) bool { return b.Name()+b.Call()+b.Place() != b.Who+b.What+baseName(b.Where) })
}

func (b box) Name() string  { return clip(b.Who, 22) }
func (b box) Call() string  { return clip(b.What, 48) }
func (b box) Place() string { return clip(baseName(b.Where), 22) }

// cycleOrder lists the sides that are on cycles, each followed by the one that it waits for.
func cycleOrder(waits []finding.Wait) (order []int) {
	for _, start := range waits {
		for side := start.From; start.OnCycle && !slices.Contains(order, side); {
			order = append(order, side)
			if next := slices.IndexFunc(waits, func(w finding.Wait) bool { return w.OnCycle && w.From == side }); next >= 0 {
				side = waits[next].To
			}
		}
	}
	return order
}

func (g *graph) place(f *finding.Finding, side, column, row int) {
	g.Boxes[side] = box{Side: f.Sides[side], X: float64(column*(boxWidth+columnGap) - boxWidth - columnGap/2), Y: float64(row * (boxHeight + rowGap))}
}

// route leads an arrow straight to the next box of a column, and else through the gap between the columns.
func route(from, to box, mutual bool) string {
	inward, apart := -math.Copysign(1, from.X), 0.0
	if mutual {
		apart = 12
	}
	if down := math.Copysign(1, to.Y-from.Y); from.X == to.X && math.Abs(to.Y-from.Y) == boxHeight+rowGap {
		return fmt.Sprintf("M%g %gv%g", from.X+boxWidth/2+down*apart, from.Y+boxHeight/2*(1+down), down*rowGap)
	}
	x1, y1 := -inward*columnGap/2, from.Y+boxHeight/2-inward*apart
	x2, y2 := math.Copysign(columnGap/2, to.X), to.Y+boxHeight/2-inward*apart
	bend1, bend2 := 0.0, 0.0
	switch {
	case from.X == to.X && from.Y == to.Y:
		y1, y2 = from.Y+boxHeight/4, from.Y+3*boxHeight/4
		bend1, bend2 = x1+inward*loopReach, x1+inward*loopReach
	case from.Y != to.Y:
		lean := math.Copysign(22, to.Y-from.Y) // clear of the arrows that go straight across
		y1, y2 = from.Y+boxHeight/2+lean, to.Y+boxHeight/2-lean
	}
	return fmt.Sprintf("M%g %gC%g %g %g %g %g %g", x1, y1, bend1, y1, bend2, y2, x2, y2)
}
