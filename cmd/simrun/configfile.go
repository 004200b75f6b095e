package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/simrun-hpc/simrun/internal/toolchain"
)

const blanks = " \t\v\f\r"

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		remember := func(path string) error {
			v.configFiles = append(v.configFiles, path)
			return nil
		}
		flags.Func("configfile", "read flags and programs from `FILE`, a program to a line", remember)
		flags.Func("app", "", remember)
	})
}

// readConfigFiles reads those that the flags so far have named, and reports whether they hold programs.
func (v *invocation) readConfigFiles(flags *flag.FlagSet) (hasPrograms bool, err error) {
	paths, before := v.configFiles, len(v.parts)
	v.configFiles = nil
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return false, fmt.Errorf("cannot read the configuration file %s: %w", path, errors.Unwrap(err))
		}
		if line, err := v.readConfig(flags, string(text)); err != nil {
			return false, fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	return len(v.parts) > before, nil
}

// readConfig lets the flags of a line without a program go with the next program.
func (v *invocation) readConfig(flags *flag.FlagSet, text string) (line int, err error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if strings.ContainsRune(text, 0) {
		return 1, errors.New("this is not a text file, or is in UTF-16")
	}
	for rest := text; rest != ""; {
		line = 1 + strings.Count(text[:len(text)-len(rest)], "\n")
		var words []string
		if words, rest, err = nextEntry(rest); err == nil {
			err = parseFlags(flags, words)
		}
		switch {
		case err != nil:
			return line, err
		case v.configFiles != nil:
			return line, errors.New("a configuration file cannot name another")
		case flags.NArg() > 0:
			v.endPart(flags.Args())
		}
	}
	return 0, nil
}

// nextEntry reads the words up to the end of a line, or up to a colon that stands alone and unquoted.
func nextEntry(text string) (words []string, rest string, err error) {
	for {
		text = strings.TrimLeft(text, blanks)
		line, next, _ := strings.Cut(text, "\n")
		switch {
		case line == "" || line[0] == '#':
			return words, next, nil
		case strings.TrimRight(line, blanks) == `\`:
			text = next
			continue
		}
		word, rest, err := nextWord(text)
		if err != nil || text[:len(text)-len(rest)] == ":" {
			return words, rest, err
		}
		words, text = append(words, word), rest
	}
}

// nextWord reads up to a space outside quotes, or up to a backslash that continues the line.
func nextWord(text string) (word, rest string, err error) {
	line, _, _ := strings.Cut(text, "\n")
	line = strings.TrimSuffix(strings.TrimRight(line, blanks), `\`)
	word, rest, err = toolchain.CutWord(line, false)
	return word, text[len(line)-len(rest):], err
}
