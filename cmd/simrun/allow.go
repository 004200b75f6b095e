package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

const maxAllowFile = 1 << 20

func init() { flagGroups = append(flagGroups, allowFlags) }

func allowFlags(flags *flag.FlagSet, v *invocation) {
	flags.Func("allow", "go on past a `KIND` of finding, or with KIND:PATTERN those in a function, file or library; may be repeated", func(text string) error {
		for _, allowance := range splitAllowances(text) {
			if err := v.allow(allowance); err != nil {
				return err
			}
		}
		return nil
	})
	flags.Func("allow-file", "take such allowances from a `FILE`, one to a line", v.allowFrom)
}

func (v *invocation) allow(text string) error {
	_, err := finding.ParseAllowance(text)
	v.config.Allow = append(v.config.Allow, text)
	return err
}

// splitAllowances cuts at commas, but not at one within a pattern.
func splitAllowances(text string) (list []string) {
	for item := range strings.SplitSeq(text, ",") {
		check, _, _ := strings.Cut(item, ":")
		if last := len(list) - 1; last >= 0 && strings.Contains(list[last], ":") && !finding.IsAllowable(check) {
			list[last] += "," + item
		} else {
			list = append(list, item)
		}
	}
	return list
}

func (v *invocation) allowFrom(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	limited := &io.LimitedReader{R: file, N: maxAllowFile + 1}
	lines, comment := bufio.NewScanner(limited), regexp.MustCompile(`^\x{feff}?\s*(#.*)?|\s#.*`)
	for number := 1; lines.Scan(); number++ {
		if line := strings.TrimSpace(comment.ReplaceAllString(lines.Text(), "")); line != "" {
			if err := v.allow(line); err != nil {
				return fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
	}
	if limited.N == 0 {
		return fmt.Errorf("%s is longer than the limit of 1 MiB", path)
	}
	return lines.Err()
}
