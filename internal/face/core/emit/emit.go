// Package emit is what the generators of all faces share.
package emit

import (
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/simrun-hpc/simrun"
)

// Text is a file in the making.
type Text struct{ bytes.Buffer }

// Line adds one line.
func (t *Text) Line(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }

// Files holds a generator's output, by path from the root of the repository.
type Files map[string]*Text

// ReadAll gives the written sources that match a pattern, by path from the root of the repository.
func ReadAll(pattern string) (map[string][]byte, error) {
	paths, err := fs.Glob(simrun.Sources, pattern)
	if err != nil {
		return nil, err
	}
	sources := map[string][]byte{}
	for _, path := range paths {
		if sources[path], err = simrun.Sources.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// EachEntry reads a table's lines, each with the [section] that it stands under. A # begins a line of comment.
func EachEntry(text string, read func(section, line string) error) error {
	section := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = strings.Trim(line, "[]")
		default:
			if err := read(section, line); err != nil {
				return fmt.Errorf("%w in %q", err, line)
			}
		}
	}
	return nil
}

// Declare joins a C type and a name.
func Declare(cType, name string) string {
	if strings.HasSuffix(cType, "*") {
		return cType + name
	}
	return cType + " " + name
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// SnakeCase turns a name of Go's into one of C's.
func SnakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}
