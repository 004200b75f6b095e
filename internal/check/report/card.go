package report

import (
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// A card shows one finding.
type card struct {
	*finding.Finding
	Graph    *graph
	Strips   *strips
	Excerpts []excerpt
}

// An excerpt is the lines of one file that a finding names, with those around them.
type excerpt struct {
	Path  string
	Lines []sourceLine
}

type sourceLine struct {
	Number   int
	Text     string
	Who      []string // the sides that are at this line
	AfterGap bool
}

func newCard(f *finding.Finding, files *sources) card {
	c := card{Finding: f, Graph: newGraph(f), Strips: newStrips(f)}
	var paths []string
	marks := map[string]map[int][]string{}
	for _, side := range f.Sides {
		p, ok := files.place(side.Where)
		if !ok || p.line > len(files.read(p.path)) {
			continue
		}
		if marks[p.path] == nil {
			paths, marks[p.path] = append(paths, p.path), map[int][]string{}
		}
		if who := marks[p.path][p.line]; !slices.Contains(who, side.Who) {
			marks[p.path][p.line] = append(who, side.Who)
		}
	}
	for _, path := range paths {
		c.Excerpts = append(c.Excerpts, newExcerpt(files, path, marks[path]))
	}
	return c
}

func newExcerpt(files *sources, path string, marks map[int][]string) excerpt {
	const maxNames = 3
	e, shown := excerpt{Path: path}, 0
	for _, marked := range slices.Sorted(maps.Keys(marks)) {
		for n := max(shown+1, marked-contextLines); n <= min(marked+contextLines, len(files.read(path))); n++ {
			who := marks[n]
			if len(who) > maxNames {
				who = append(who[:maxNames:maxNames], "…")
			}
			e.Lines = append(e.Lines, sourceLine{n, files.text(place{path, n}), who, shown != 0 && n > shown+1})
			shown = n
		}
	}
	return e
}
