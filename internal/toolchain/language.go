package toolchain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Language builds programs from source files.
type Language struct {
	Extensions []string // in lower case, with the dot
	// Claims, if set, lets the language take files that others also list, as HIP takes some C++.
	Claims func(k *Kit, sources []string) bool
	// With lists the extensions of files that may follow the first as further sources, the
	// language's own among them. Anything else starts the program's arguments.
	With []string
	// Build makes the program and sets the compilation's Program. It runs only when the cache has none.
	Build func(*Compilation) error
}

var languages []*Language

// RegisterLanguage lets "simrun FILE" run a language's source files.
func RegisterLanguage(l *Language) { languages = append(languages, l) }

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func sourceExtensions() []string {
	var all []string
	for _, l := range languages {
		all = append(all, l.Extensions...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func isSource(name string) bool { return slices.Contains(sourceExtensions(), extension(name)) }

// leadingSources gives the source files, or the one Go package folder, that a command starts with.
func leadingSources(command []string) []string {
	if isGoFolder(command[0]) {
		return command[:1]
	}
	if !isSource(command[0]) || fileStamp(command[0]) == "" {
		return nil
	}
	var family []string
	for _, l := range languages {
		if slices.Contains(l.Extensions, extension(command[0])) {
			family = append(family, l.With...)
		}
	}
	n := 1
	for n < len(command) && slices.Contains(family, extension(command[n])) && !slices.Contains(command[:n], command[n]) && fileStamp(command[n]) != "" {
		n++
	}
	return command[:n]
}

// languageOf picks the language that can build all the sources.
func (k *Kit) languageOf(sources []string) (*Language, error) {
	if isGoFolder(sources[0]) {
		return goLanguage, nil
	}
	var plain *Language
	for _, l := range languages {
		own := func(name string) bool { return slices.Contains(l.Extensions, extension(name)) }
		alien := func(name string) bool { return !own(name) && !slices.Contains(l.With, extension(name)) }
		switch {
		case !slices.ContainsFunc(sources, own) || slices.ContainsFunc(sources, alien):
		case l.Claims == nil:
			plain = l
		case l.Claims(k, sources):
			return l, nil
		}
	}
	if plain == nil {
		return nil, fmt.Errorf("cannot build one program from %s", strings.Join(sources, " and "))
	}
	return plain, nil
}
