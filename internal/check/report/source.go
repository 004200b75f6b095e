package report

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSourceBytes = 16 << 20
	maxLineRunes   = 240
	contextLines   = 3
)

// A place is a line of a source file.
type place struct {
	path string // absolute, if the file was found
	line int
}

// sources finds and reads the program's files.
type sources struct {
	roots []string
	lines map[string][]string
}

func newSources(program string) *sources {
	return &sources{roots: []string{".", program, filepath.Dir(program)}, lines: map[string][]string{}}
}

// place reads "file:line".
func (s *sources) place(where string) (p place, ok bool) {
	colon := strings.LastIndexByte(where, ':')
	line, err := strconv.Atoi(where[colon+1:])
	if colon < 1 || err != nil || line < 1 {
		return p, false
	}
	return place{s.find(where[:colon]), line}, true
}

// find looks for a file that is named by its package, as in Go under -trimpath, by ever shorter ends of that name.
func (s *sources) find(path string) string {
	for rest, more := path, !filepath.IsAbs(path); more; _, rest, more = strings.Cut(rest, "/") {
		for _, root := range s.roots {
			if found, err := filepath.Abs(filepath.Join(root, rest)); err == nil && readable(found) {
				return found
			}
		}
	}
	return path
}

func readable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes
}

func (s *sources) read(path string) []string {
	lines, known := s.lines[path]
	if !known && readable(path) {
		data, _ := os.ReadFile(path) // without the source, a place is still named
		lines = slices.Collect(strings.Lines(string(data)))
		s.lines[path] = lines
	}
	return lines
}

// text is one line, or empty.
func (s *sources) text(p place) string {
	lines := s.read(p.path)
	if p.line < 1 || p.line > len(lines) {
		return ""
	}
	return clip(strings.TrimRight(lines[p.line-1], "\r\n"), maxLineRunes)
}

func clip(text string, runes int) string {
	if all := []rune(text); len(all) > runes {
		return string(all[:runes-1]) + "…"
	}
	return text
}
