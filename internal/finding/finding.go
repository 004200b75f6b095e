// Package finding describes what is wrong with a program and words it for a terminal.
package finding

import (
	"fmt"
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
}

// A Frame is one step of a call stack. Any of its texts may be unknown.
type Frame struct {
	Function string `json:",omitempty"` // "halo::Exchange::start"
	Where    string `json:",omitempty"` // "/home/me/exchange.cpp:48"
	Module   string `json:",omitempty"` // the path of its executable or library
	System   bool   `json:",omitempty"` // it is in an installed library or header, and not the user's own
}

// A Finding leads with what happened, then gives each side, then the rule and the way out.
type Finding struct {
	Kind     Kind
	Check    string // short name of the check that fired, such as "epoch"
	Headline string
	Sides    []Side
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
	for _, side := range f.Sides {
		if side.Where == "" {
			_, _ = fmt.Fprintf(table, "  %s\t%s\n", side.Who, side.What)
		} else {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", side.Who, side.What, ShortPath(side.Where))
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail
	for _, line := range f.Advice {
		fmt.Fprintf(&text, "  %s\n", line)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
