// Package emit is what the generators share: building files of source, and writing them.
package emit

import (
	"bytes"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"strings"
)

// Text is a file in the making.
type Text struct{ bytes.Buffer }

// Line adds one line.
func (t *Text) Line(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }

// Files holds a generator's output by path.
type Files map[string]*Text

// Main runs a generator and writes its files, with those in Go formatted. It exits on an error.
func Main(name string, generate func() (Files, error)) {
	files, err := generate()
	if err == nil {
		err = files.write()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "gen/%s: %v\n", name, err)
		os.Exit(1)
	}
}

func (files Files) write() (err error) {
	for path, file := range files {
		content := file.Bytes()
		if filepath.Ext(path) == ".go" {
			if content, err = format.Source(content); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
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
