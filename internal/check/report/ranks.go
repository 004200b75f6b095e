package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A rank is slow if it computes longer than the median by both of these.
const (
	slowFactor = 1.2
	slowMargin = 5 * time.Millisecond
)

const maxRankRows = 1024

// A balance shows how the work is spread over the ranks.
type balance struct {
	Median      time.Duration
	Slow        *slowRank
	Columns     []column // one for each group of ranks
	First, Last string
	Rows        folded[rankRow]
}

// A slowRank is the one that computes longest, if that is much longer than most.
type slowRank struct {
	trace.Rank
	Others  string // that are slow too
	Waiters string
	Waited  time.Duration
	Site    trace.Site // at which they waited most
}

// A column is the longest of a group.
type column struct {
	trace.Rank
	Height float64
	Slow   bool
}

type rankRow struct {
	column
	Awaited string // the rank that it waited for most
	State   string
}

func newBalance(run *trace.Run, failed bool) *balance {
	if len(run.Ranks) == 0 {
		return nil
	}
	order := make([]int, len(run.Ranks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return byComputing(run.Ranks[b], run.Ranks[a]) })
	longest := run.Ranks[order[0]]
	b := &balance{Median: run.Ranks[order[len(order)/2]].Computing}
	columnOf := func(r trace.Rank) column { return column{r, percent(r.Computing, longest.Computing), b.isSlow(r)} }
	for group := range slices.Chunk(run.Ranks, run.GroupWidth) {
		b.Columns = append(b.Columns, columnOf(slices.MaxFunc(group, byComputing)))
	}
	b.First, b.Last = groupName(run, 0), groupName(run, len(b.Columns)-1)
	var rows []rankRow
	for _, ordinal := range order[:min(len(order), maxRankRows)] {
		r := run.Ranks[ordinal]
		r.Name = rankName(run, ordinal)
		row := rankRow{column: columnOf(r), Awaited: mostAwaited(run, r)}
		if failed {
			row.State = stateText(r)
		}
		rows = append(rows, row)
	}
	b.Rows = fold(rows, len(order))
	if b.isSlow(longest) {
		b.Slow = b.newSlowRank(run, order[0])
	}
	return b
}

func byComputing(a, b trace.Rank) int { return cmp.Compare(a.Computing, b.Computing) }

func (b *balance) isSlow(r trace.Rank) bool {
	return r.Computing > b.Median+slowMargin && float64(r.Computing) > slowFactor*float64(b.Median)
}

func (b *balance) newSlowRank(run *trace.Run, slowest int) *slowRank {
	s := &slowRank{Rank: run.Ranks[slowest]}
	var others, waiters []int
	bySite := map[trace.Site]time.Duration{}
	for ordinal, r := range run.Ranks {
		if ordinal != slowest && b.isSlow(r) {
			others = append(others, ordinal)
		}
		for _, d := range r.Delays {
			if d.For != slowest {
				continue
			}
			waiters, s.Waited = append(waiters, ordinal), s.Waited+d.Time
			if bySite[d.Site] += d.Time; bySite[d.Site] > bySite[s.Site] {
				s.Site = d.Site
			}
		}
	}
	if len(others) > 0 {
		s.Others = finding.Ranks("rank", others)
	}
	if len(waiters) > 0 {
		s.Waiters = finding.Ranks("rank", slices.Compact(waiters))
	}
	return s
}

func mostAwaited(run *trace.Run, r trace.Rank) string {
	waited := map[int]time.Duration{}
	for _, d := range r.Delays {
		waited[d.For] += d.Time
	}
	if len(waited) == 0 {
		return ""
	}
	return rankName(run, slices.MaxFunc(slices.Sorted(maps.Keys(waited)), func(a, b int) int { return cmp.Compare(waited[a], waited[b]) }))
}

// stateText says what a rank was doing when the job ended.
func stateText(r trace.Rank) string {
	switch {
	case r.Ending == trace.Ended:
		return "ended"
	case r.Ending == trace.Failed:
		return "failed"
	case r.In.Call != "":
		return "in " + r.In.Call
	}
	return "running"
}
