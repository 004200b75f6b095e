//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	benchstatFile = "performance.txt"
	markdownFile  = "figures.md"
	chartFile     = "performance.svg"
)

func (s *session) report() error {
	text := s.setting() + s.tables()
	_, err := fmt.Print(text)
	if s.out == "" {
		return err
	}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(s.out, name), []byte(text), 0o644) }
	return errors.Join(err, write(markdownFile, text), write(benchstatFile, s.benchstat()), write(chartFile, s.chart()))
}

func processor() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}

func (s *session) setting() string {
	var versions []string
	for _, on := range append([]*system{s.own}, s.peers...) {
		output, _ := exec.Command(on.version[0], on.version[1:]...).Output() // the name will do
		versions = append(versions, strings.TrimSpace(on.title+" "+string(regexp.MustCompile(`\d+\.\d\S*`).Find(output))))
	}
	return fmt.Sprintf("%s, %d cores; %s; %s.\nRounds: %d. A peer's run is stopped after %v.\n",
		processor(), runtime.NumCPU(), runtime.Version(), strings.Join(versions, ", "), s.rounds, s.limit)
}

func (s *session) tables() string {
	header := []string{"Row", "simrun"}
	for _, peer := range s.peers {
		header = append(header, peer.title)
	}
	beside := [][]string{append(header, "Best peer ÷ simrun", "Bare machine")}
	alone := [][]string{{"Row", "simrun", "Bare machine"}}
	grouped := [][]string{beside[0][:len(beside[0])-1]}
	var ahead []string
	for _, r := range s.rows {
		if !r.peers.given() {
			alone = append(alone, []string{"`" + r.name + "`", s.ours(r).format(r.unit), s.bareText(r)})
			continue
		}
		line := s.lineBesidePeers(r)
		if r.group != "" {
			grouped = append(grouped, line[:len(line)-1])
			continue
		}
		beside = append(beside, line)
		if ratio, best := s.lead(r); best != nil && ratio < 1 {
			ahead = append(ahead, fmt.Sprintf("`%s` (%s)", r.name, best.title))
		}
	}
	text := markdownTable(beside)
	if len(ahead) > 0 {
		text += "\nA peer is ahead in " + strings.Join(ahead, ", ") + ".\n"
	}
	return s.summary() + markdownTable(grouped) + text + s.remarks() + markdownTable(alone)
}

// summary gives the leads of each group of rows in short.
func (s *session) summary() string {
	type lead struct {
		name  string
		ratio float64
	}
	var groups []string
	leads := map[string][]lead{}
	for _, r := range s.rows {
		if ratio, best := s.lead(r); best != nil && r.group != "" {
			groups, leads[r.group] = append(groups, r.group), append(leads[r.group], lead{path.Base(r.name), ratio})
		}
	}
	lines := [][]string{{"Best peer ÷ simrun", "Rows", "Geometric mean", "Worst row", "Best row"}}
	for _, group := range slices.Compact(groups) {
		all, logs := leads[group], 0.0
		slices.SortFunc(all, func(a, b lead) int { return cmp.Compare(a.ratio, b.ratio) })
		for _, l := range all {
			logs += math.Log(l.ratio)
		}
		word := func(l lead) string { return rounded(l.ratio) + " `" + l.name + "`" }
		lines = append(lines, []string{"`" + group + "`", strconv.Itoa(len(all)), rounded(math.Exp(logs / float64(len(all)))), word(all[0]), word(all[len(all)-1])})
	}
	return markdownTable(lines)
}

func (s *session) lineBesidePeers(r row) []string {
	line := []string{"`" + r.name + "`", s.ours(r).format(r.unit)}
	for _, peer := range s.peers {
		line = append(line, s.cell(peer, r.peers).format(r.unit))
	}
	lead := "–"
	if ratio, best := s.lead(r); best != nil {
		lead = rounded(ratio)
	}
	return append(line, lead, s.bareText(r))
}

func (s *session) bareText(r row) string {
	c := s.cell(s.own, r.bare)
	if len(c.samples) == 0 {
		return c.absent
	}
	return nanoseconds.format(c.median()) + " " + strings.ReplaceAll(r.bare.name, "_", " ")
}

// remarks names the runs that gave figures and yet ended badly, since the table cannot show that.
func (s *session) remarks() (text string) {
	for _, e := range s.series {
		switch {
		case len(e.samples) == 0:
		case e.stopped:
			text += fmt.Sprintf("\n%v was stopped in one round; what it had printed counts.\n", e)
		case e.failure != nil:
			text += fmt.Sprintf("\n%v ended with %v; what it had printed counts.\n", e, e.failure)
		}
	}
	return text
}

// markdownTable pads its columns, to read as well on a terminal. A header alone gives nothing.
func markdownTable(lines [][]string) string {
	if len(lines) == 1 {
		return ""
	}
	widths, rule := make([]int, len(lines[0])), make([]string, len(lines[0]))
	for column := range widths {
		for _, line := range lines {
			widths[column] = max(widths[column], utf8.RuneCountInString(line[column]))
		}
		rule[column] = strings.Repeat("-", widths[column])
	}
	var text strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		text.WriteString("\n|")
		for column, width := range widths {
			fmt.Fprintf(&text, " %-*s |", width, line[column])
		}
	}
	return text.String() + "\n"
}

var benchstatUnits = map[unit]string{
	nanoseconds: "ns/op", perSecond: "ns/op", bytes: "B", times: "times", percent: "percent", allocations: "allocs/op",
}

// benchstat gives every sample, for "benchstat -col /system".
func (s *session) benchstat() string {
	var text strings.Builder
	fmt.Fprintf(&text, "goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, processor())
	for _, r := range s.rows {
		write := func(system string, c cell) {
			for _, sample := range c.samples {
				fmt.Fprintf(&text, "Benchmark%s%s/system=%s 1 %g %s\n", strings.ToUpper(r.name[:1]), r.name[1:], system, sample, benchstatUnits[r.unit])
			}
		}
		write(s.own.name, s.ours(r))
		for _, peer := range s.peers {
			write(peer.name, s.cell(peer, r.peers))
		}
		write("bare", s.cell(s.own, r.bare))
	}
	return text.String()
}
