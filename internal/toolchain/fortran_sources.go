package toolchain

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Each finds a name at the start of a line, or of a file with a byte-order mark.
const (
	lineStart      = `(?im)^\x{feff}?[ \t]*`
	includePattern = lineStart + `(?:#|!\$)?[ \t]*include[ \t]*['"<]([^'">\n]+)`
	modulePattern  = lineStart + `module[ \t]+(\w+)[ \t]*(?:[!;\r]|$)`
	usePattern     = lineStart + `(?:use(?:[ \t]*(?:,[ \t]*\w+[ \t]*)?::|[ \t])|submodule[ \t]*\()[ \t]*(\w+)`
)

func namesIn(source, pattern string) []string {
	text, _ := os.ReadFile(source) // the compiler reports a file that cannot be read
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// includedFiles lists every file that a Fortran source's include lines may lead to.
func includedFiles(source string, folders []string) []string {
	files := []string{source}
	for i := 0; i < len(files); i++ {
		for _, name := range namesIn(files[i], includePattern) {
			for _, folder := range append([]string{filepath.Dir(source), filepath.Dir(files[i])}, folders...) {
				path := name
				if !filepath.IsAbs(name) {
					path = filepath.Join(folder, name)
				}
				if fileStamp(path) != "" && !slices.Contains(files, path) {
					files = append(files, path)
				}
			}
		}
	}
	return files[1:]
}

// inModuleOrder puts each source after those that define the modules it uses.
func inModuleOrder(sources []string) []string {
	definer := map[string]string{}
	for _, source := range sources {
		for _, module := range namesIn(source, modulePattern) {
			definer[strings.ToLower(module)] = source
		}
	}
	var ordered []string
	seen := map[string]bool{"": true} // the definer of a module from elsewhere
	var add func(source string)
	add = func(source string) {
		if seen[source] {
			return
		}
		seen[source] = true
		for _, module := range namesIn(source, usePattern) {
			add(definer[strings.ToLower(module)])
		}
		ordered = append(ordered, source)
	}
	for _, source := range sources {
		add(source)
	}
	return ordered
}
