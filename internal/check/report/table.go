package report

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/check/trace"
)

const (
	firstRows = 12
	maxRows   = 500
)

// folded is the rows of a table: some in view, more on a click, and the rest only counted.
type folded[Row any] struct {
	First, Folded []Row
	LeftOut       int
}

func fold[Row any](rows []Row, all int) folded[Row] {
	split := min(len(rows), firstRows)
	return folded[Row]{rows[:split], rows[split:], all - len(rows)}
}

type lineRow struct {
	trace.Line
	Source           string
	Working, Stalled float64 // percent of the longest row
}

func byCall(lines []trace.Line) []trace.Line {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].Place = ""
	}
	return trace.Sum(lines)
}

func newLineTable(lines []trace.Line, files *sources) folded[lineRow] {
	var rows []lineRow
	for _, line := range lines[:min(len(lines), maxRows)] {
		r := lineRow{Line: line, Working: percent(line.Time-line.Waiting, lines[0].Time), Stalled: percent(line.Waiting, lines[0].Time)}
		if p, ok := files.place(line.Place); ok {
			r.Source = strings.TrimSpace(files.text(p))
		}
		rows = append(rows, r)
	}
	return fold(rows, len(lines))
}
