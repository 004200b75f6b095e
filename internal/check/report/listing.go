package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// maxListed bounds the lines that one listing marks.
const maxListed = 1000

// A listing gathers lines of source, to show them with those around them.
type listing struct {
	files  *sources
	paths  []string
	marks  map[string]map[int][]string // who is at each line
	count  int
	linked bool // links lead to its lines
}

// An excerpt is a listing's part of one file.
type excerpt struct {
	Path  string
	Lines []sourceLine
}

type sourceLine struct {
	Number   int
	Text     string
	Who      []string
	Listed   bool // and not only near a line that is
	Anchor   string
	AfterGap bool
}

// A link names a place, and leads to its line if the page has that.
type link struct {
	Text, Title, Anchor string
}

func newListing(files *sources) *listing {
	return &listing{files: files, marks: map[string]map[int][]string{}}
}

// add lists a line, if its file can be read.
func (l *listing) add(where string) (p place, listed bool) {
	p, ok := l.files.place(where)
	if _, listed = l.marks[p.path][p.line]; listed || !ok || p.line > len(l.files.read(p.path)) || l.count == maxListed {
		return p, listed
	}
	if l.marks[p.path] == nil {
		l.paths, l.marks[p.path] = append(l.paths, p.path), map[int][]string{}
	}
	l.marks[p.path][p.line], l.count = nil, l.count+1
	return p, true
}

func (l *listing) mark(where, who string) {
	if p, listed := l.add(where); listed && !slices.Contains(l.marks[p.path][p.line], who) {
		l.marks[p.path][p.line] = append(l.marks[p.path][p.line], who)
	}
}

func (l *listing) link(where string) link {
	to := link{Text: baseName(where), Title: finding.ShortPath(where)}
	if p, listed := l.add(where); listed {
		to.Anchor, l.linked = l.anchor(p), true
	}
	return to
}

func (l *listing) anchor(p place) string {
	return fmt.Sprintf("file%d-line%d", slices.Index(l.paths, p.path)+1, p.line)
}

// Excerpts gives what has been listed so far.
func (l *listing) Excerpts() (all []excerpt) {
	for _, path := range l.paths {
		e, marks, shown := excerpt{Path: path}, l.marks[path], 0
		for _, marked := range slices.Sorted(maps.Keys(marks)) {
			for n := max(shown+1, marked-contextLines); n <= min(marked+contextLines, len(l.files.read(path))); n++ {
				line := l.line(place{path, n})
				line.AfterGap = shown != 0 && n > shown+1
				e.Lines, shown = append(e.Lines, line), n
			}
		}
		all = append(all, e)
	}
	return all
}

func (l *listing) line(p place) sourceLine {
	const maxNames = 3
	who, listed := l.marks[p.path][p.line]
	line := sourceLine{Number: p.line, Text: l.files.text(p), Who: who, Listed: listed}
	if len(who) > maxNames {
		line.Who = append(who[:maxNames:maxNames], "…")
	}
	if listed && l.linked {
		line.Anchor = l.anchor(p)
	}
	return line
}
