package report

import (
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/check/trace"
)

// A timeChart has a column for each group of ranks.
type timeChart struct {
	Columns     []column
	First, Last string
	Whole       column
}

// A column gives shares in percent.
type column struct {
	Name                      string
	Outside, Working, Stalled float64
}

func newColumn(name string, ranks []trace.RankTime) column {
	var alive, inCalls, waiting time.Duration
	for _, r := range ranks {
		alive, inCalls, waiting = alive+r.Alive, inCalls+r.InCalls, waiting+r.Waiting
	}
	return column{name, percent(alive-inCalls, alive), percent(inCalls-waiting, alive), percent(waiting, alive)}
}

func newTimeChart(run *trace.Run) *timeChart {
	if len(run.Ranks) == 0 {
		return nil
	}
	chart := &timeChart{Whole: newColumn("", run.Ranks)}
	for ranks := range slices.Chunk(run.Ranks, run.GroupWidth) {
		chart.Columns = append(chart.Columns, newColumn(groupName(run, len(chart.Columns)), ranks))
	}
	chart.First, chart.Last = chart.Columns[0].Name, chart.Columns[len(chart.Columns)-1].Name
	return chart
}
