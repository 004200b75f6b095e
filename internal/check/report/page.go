package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

//go:embed page.html figures.html page.css
var templates embed.FS

// Rows beyond firstRows are folded away, and those beyond maxRows are only counted.
const (
	firstRows = 12
	maxRows   = 500
)

type page struct {
	*Outcome
	Name, Verdict, Tone string
	Cards               []card
	Maps                []heatMap
	Time                *timeChart
	Calls, Lines        table
	Windows             []window
	MoreWindows         int
}

// WritePage writes one HTML file, which has no script and loads nothing.
func (o *Outcome) WritePage(w io.Writer) error {
	parsed, err := template.New("page.html").Funcs(template.FuncMap{
		"duration": durationText, "bytes": bytesText, "count": countText, "clip": clip,
		"plural": finding.Count, "short": finding.ShortPath, "base": finding.BaseName,
	}).ParseFS(templates, "*")
	if err != nil {
		return err
	}
	files := newSources(o.Program)
	p := &page{Outcome: o, Name: filepath.Base(o.Program), Maps: heatMaps(o.Run), Time: newTimeChart(o.Run)}
	for _, f := range o.Findings() {
		p.Cards = append(p.Cards, newCard(f, files))
	}
	p.judge()
	p.Lines, p.Calls = newTable(o.Run.Lines, files), newTable(byCall(o.Run.Lines), files)
	p.Windows = windows(o.Run.Windows)
	if len(p.Windows) > trace.MaxWindows {
		p.Windows, p.MoreWindows = p.Windows[:trace.MaxWindows], len(p.Windows)-trace.MaxWindows
	}
	var text strings.Builder
	if err := parsed.Execute(&text, p); err != nil {
		return err
	}
	_, err = io.WriteString(w, strings.ToValidUTF8(text.String(), "\uFFFD"))
	return err
}

// judge sums the run up in a few words.
func (p *page) judge() {
	var kinds []finding.Kind
	counts := map[finding.Kind]int{}
	for _, c := range p.Cards {
		if counts[c.Kind]++; counts[c.Kind] == 1 {
			kinds = append(kinds, c.Kind)
		}
	}
	var words []string
	for _, kind := range kinds {
		words = append(words, finding.Count(counts[kind], string(kind)))
	}
	p.Verdict, p.Tone = strings.Join(words, ", "), "bad"
	switch {
	case p.Status != 0:
		p.Verdict = cmp.Or(p.Verdict, "failed")
	case len(words) > 0:
		p.Tone = "warning"
	default:
		p.Verdict, p.Tone = "no findings", "good"
	}
}

type table struct {
	First, Folded []row
	LeftOut       int
}

type row struct {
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

func newTable(lines []trace.Line, files *sources) table {
	var rows []row
	for _, line := range lines[:min(len(lines), maxRows)] {
		r := row{Line: line, Working: percent(line.Time-line.Waiting, lines[0].Time), Stalled: percent(line.Waiting, lines[0].Time)}
		if p, ok := files.place(line.Place); ok {
			r.Source = strings.TrimSpace(files.text(p))
		}
		rows = append(rows, r)
	}
	split := min(len(rows), firstRows)
	return table{rows[:split], rows[split:], len(lines) - len(rows)}
}

// A window stands for all that were made at one line with one name and the same hints.
type window struct {
	trace.Window
	Who   string
	Times int
}

func windows(all []trace.Window) []window {
	var merged []window
	indexes := map[string]int{}
	for _, w := range all {
		who := finding.Ranks("rank", w.Ranks)
		key := fmt.Sprintf("%q %q %q %q", w.Name, w.Made, w.Hints, who)
		if _, known := indexes[key]; !known {
			indexes[key], merged = len(merged), append(merged, window{Window: w, Who: who})
		}
		merged[indexes[key]].Times++
	}
	return merged
}
