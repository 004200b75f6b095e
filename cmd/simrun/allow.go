package main

import (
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
	text, err := io.ReadAll(io.LimitReader(file, maxAllowFile+1))
	if len(text) > maxAllowFile {
		return fmt.Errorf("%s is longer than the limit of 1 MiB", path)
	}
	comment := regexp.MustCompile(`(^|\s)#.*`)
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		if line = strings.TrimSpace(comment.ReplaceAllString(line, "")); line != "" {
			if err := v.allow(line); err != nil {
				return fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
		}
	}
	return err
}
