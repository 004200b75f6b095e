// Package finding describes what is wrong with a program and words it for a terminal.
package finding

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Kind is the word that follows "simrun:".
type Kind string

// The kinds of report.
const (
	Misuse   Kind = "misuse"
	Deadlock Kind = "deadlock"
	Race     Kind = "race"
	Warning  Kind = "warning"
	Timeout  Kind = "timeout"
	Error    Kind = "error"
)

const statusFinding = 66 //c:core

// Status is the exit status of a job that ends with a report of this kind.
func (k Kind) Status() int {
	switch k {
	case Misuse, Deadlock, Race:
		return statusFinding
	case Timeout:
		return 124
	default:
		return 1
	}
}

// A Side is one party to a finding.
type Side struct {
	Who   string // "rank 0", "ranks 2-1023"
	What  string // "MPI_Recv from rank 1, tag 7"
	Where string // "/home/me/ring.c:19": the innermost line of the user's own code, or empty when unknown
	// Stack has the frames that led there, innermost first. It may be empty.
	Stack []Frame `json:",omitempty"`
	// Incidental marks a call that only helps to explain the fault. No allowance goes by it.
	Incidental bool `json:",omitempty"`
}

// A Finding leads with what happened, then gives each side, then the rule and the way out.
type Finding struct {
	Kind     Kind
	Check    string // short name of the check that fired, such as "epoch"
	Headline string
	Sides    []Side
	Story    []string `json:",omitempty"` // the choices of the schedule that it needs, in order
	Advice   []string
	Earlier  []*Finding // races that the job went on past

	// What a page can draw.
	Waits []Wait `json:",omitempty"`
	Clash *Clash `json:",omitempty"`
}

// Error words the finding, without a final newline.
func (f *Finding) Error() string {
	var text strings.Builder
	for _, earlier := range f.Earlier {
		text.WriteString(earlier.Error() + "\n")
	}
	fmt.Fprintf(&text, "simrun: %s: %s\n", f.Kind, f.Headline)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	named := slices.ContainsFunc(f.Sides, Side.hasCallers)
	for i, side := range f.Sides {
		rows := side.rows(named)
		if i+1 < len(f.Sides) && f.Sides[i+1].Lines() == side.Lines() {
			rows = rows[:1] // the callers follow the last side that has them
		}
		for _, cells := range rows {
			_, _ = fmt.Fprintf(table, "  %s\n", strings.TrimRight(strings.Join(cells, "\t"), "\t"))
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if len(f.Story) > 0 {
		fmt.Fprintf(&text, "  It happens when:\n    %s\n", strings.Join(f.Story, "\n    "))
	}
	for _, line := range f.Advice {
		fmt.Fprintf(&text, "  %s\n", line)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
