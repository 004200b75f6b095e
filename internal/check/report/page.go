package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"strings"

	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/finding"
)

//go:embed *.html page.css
var templates embed.FS

//go:embed timeline.js
var script string

// PageStart is how every page begins.
const PageStart = `<!DOCTYPE html>
<html lang="en" class="simrun">`

type page struct {
	*Outcome
	Name, Verdict, Tone string
	Cards               []card
	Balance             *balance
	Timeline            *timeline
	Maps                []heatMap
	Calls, Lines        folded[lineRow]
	Windows             []window
	MoreWindows         int
	Source              *listing // of every place that is linked, so it comes last on the page

	histories []trace.History
}

// WritePage writes one HTML file, which loads nothing.
func (o *Outcome) WritePage(w io.Writer) error {
	p := newPage(o)
	parsed, err := template.New("page.html").Funcs(template.FuncMap{
		"duration": durationText, "instant": instantText, "bytes": bytesText, "count": countText,
		"plural": finding.Count, "short": finding.ShortPath, "link": p.Source.link,
	}).ParseFS(templates, "*")
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := parsed.Execute(&text, p); err != nil {
		return err
	}
	_, err = io.WriteString(w, strings.ToValidUTF8(text.String(), "\uFFFD"))
	return err
}

func newPage(o *Outcome) *page {
	files := newSources(o.Program)
	p := &page{
		Outcome: o, Name: filepath.Base(cmp.Or(o.Program, "simrun")), Source: newListing(files), histories: o.Run.Histories(),
		Balance: newBalance(o.Run, o.Failure != nil), Maps: heatMaps(o.Run), Windows: windows(o.Run.Windows),
		Lines: newLineTable(o.Run.Lines, files), Calls: newLineTable(byCall(o.Run.Lines), files),
	}
	for _, f := range o.Findings() {
		p.Cards = append(p.Cards, p.newCard(f))
	}
	p.judge()
	p.Timeline = p.newTimeline()
	if len(p.Windows) > trace.MaxWindows {
		p.Windows, p.MoreWindows = p.Windows[:trace.MaxWindows], len(p.Windows)-trace.MaxWindows
	}
	return p
}

// Script is the only one that the page's policy lets run, which knows it by ScriptHash.
func (*page) Script() template.JS { return template.JS(script) }

func (*page) ScriptHash() string {
	sum := sha256.Sum256([]byte(script))
	return base64.StdEncoding.EncodeToString(sum[:])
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
	case p.Run.Length == 0:
		p.Verdict = "did not run"
	case p.Status != 0:
		p.Verdict = cmp.Or(p.Verdict, "failed")
	case len(words) > 0:
		p.Tone = "warning"
	default:
		p.Verdict, p.Tone = "no findings", "good"
	}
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
