package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/simrun-hpc/simrun/internal/check/trace"
)

const (
	mapSize    = 320 // of the square of cells
	maxTicks   = 8
	maxBusiest = 5
	shades     = 6
)

// A heatMap shows the bytes that one route has carried, with a row for each source.
type heatMap struct {
	Title, Noun string
	Total       trace.Amount
	CellSize    float64
	Cells       []cell
	Ticks       []tick
	Least, Most int64
	Busiest     []cell
}

type cell struct {
	X, Y     float64
	Shade    int
	From, To string
	trace.Amount
}

type tick struct {
	At   float64
	Rank int
}

var routeWords = [trace.Routes]struct{ title, noun string }{
	trace.OneSided:    {"One-sided", "transfers"},
	trace.Messages:    {"Messages", "messages"},
	trace.Collectives: {"Collectives", "blocks"},
}

func heatMaps(run *trace.Run) (all []heatMap) {
	for route, traffic := range run.Traffic {
		if len(traffic) > 0 {
			m := newHeatMap(run, traffic)
			m.Title, m.Noun = routeWords[route].title, routeWords[route].noun
			all = append(all, m)
		}
	}
	return all
}

func newHeatMap(run *trace.Run, traffic map[[2]int]trace.Amount) heatMap {
	m, groups := heatMap{Least: math.MaxInt64}, (len(run.Ranks)+run.GroupWidth-1)/run.GroupWidth
	for pair, amount := range traffic {
		m.Total.Add(amount)
		m.Least, m.Most, groups = min(m.Least, amount.Bytes), max(m.Most, amount.Bytes), max(groups, pair[0]+1, pair[1]+1)
	}
	m.Least = min(m.Least, m.Most/8) // or a small difference would look like a large one
	m.CellSize = mapSize / float64(groups)
	for _, pair := range slices.SortedFunc(maps.Keys(traffic), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		m.Cells = append(m.Cells, cell{
			X: float64(pair[1]) * m.CellSize, Y: float64(pair[0]) * m.CellSize, Shade: m.shade(traffic[pair].Bytes),
			From: groupName(run, pair[0]), To: groupName(run, pair[1]), Amount: traffic[pair],
		})
	}
	for group := 0; group < groups; group += (groups + maxTicks - 1) / maxTicks {
		m.Ticks = append(m.Ticks, tick{(float64(group) + 0.5) * m.CellSize, group * run.GroupWidth})
	}
	m.Busiest = slices.SortedStableFunc(slices.Values(m.Cells), func(a, b cell) int { return cmp.Compare(b.Bytes, a.Bytes) })
	m.Busiest = m.Busiest[:min(len(m.Busiest), maxBusiest)]
	return m
}

// shade is logarithmic, since a halo's traffic and a gather's differ by orders of magnitude.
func (m *heatMap) shade(bytes int64) int {
	if m.Least == m.Most {
		return 0
	}
	log := func(n int64) float64 { return math.Log1p(float64(n)) }
	return int(math.Round((shades - 1) * (log(bytes) - log(m.Least)) / (log(m.Most) - log(m.Least))))
}
