package finding

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxFolded is how many lines of a stack are shown. Those in the middle of a deeper one are left out.
const maxFolded = 10

// A Frame is one step of a call stack. Any of its texts may be unknown.
type Frame struct {
	Function string `json:",omitempty"` // "halo::Exchange::start"
	Where    string `json:",omitempty"` // "/home/me/exchange.cpp:48", or without a line, "start (libhalo.so)"
	Module   string `json:",omitempty"` // the path of its executable or library
	System   bool   `json:",omitempty"` // it is in an installed library or header, and not the user's own
}

func (f Frame) isOwn() bool { return !f.System }

// Library names the shared library or the Python package that the frame is in, if any.
func (f Frame) Library() string {
	if _, below, found := strings.Cut(cmp.Or(f.Module, f.Where), "-packages/"); found && !strings.HasPrefix(filepath.Base(below), "lib") {
		name, _, _ := strings.Cut(below, "/")
		name, _, _ = strings.Cut(name, ".")
		return name
	}
	if name := filepath.Base(f.Module); strings.Contains(name, ".so") {
		return name
	}
	return ""
}

// Where is the place of the innermost frame that is the user's own, or else of the innermost.
func Where(stack []Frame) string {
	if len(stack) == 0 {
		return ""
	}
	return stack[max(slices.IndexFunc(stack, Frame.isOwn), 0)].Where
}

// At gives the side with its stack.
func (s Side) At(stack []Frame) Side {
	s.Where, s.Stack = Where(stack), stack
	return s
}

// Folded is the stack as it is shown. It ends with the user's outermost frame, and has one line for each run of
// system frames and for each recursion. The stack of a program that is all installed is not folded.
func (s Side) Folded() (lines []Frame) {
	stack := slices.Compact(slices.Clone(s.Stack))
	if !slices.ContainsFunc(stack, Frame.isOwn) {
		return elided(stack)
	}
	for own := slices.IndexFunc(stack, Frame.isOwn); own >= 0; own = slices.IndexFunc(stack, Frame.isOwn) {
		if own > 0 {
			lines = append(lines, fold(stack[:own]))
		}
		lines, stack = append(lines, stack[own]), stack[own+1:]
	}
	return elided(lines)
}

// fold names the two ends of a run of frames.
func fold(run []Frame) Frame {
	var functions, libraries []string
	for _, frame := range run {
		if frame.Function != "" {
			functions = append(functions, frame.Function)
		}
		libraries = append(libraries, cmp.Or(frame.Library(), filepath.Base(frame.Where)))
	}
	return Frame{Function: ends(functions, " ... "), Where: ends(libraries, ", "), System: true}
}

func ends(names []string, between string) string {
	if len(names) > 2 {
		names = []string{names[0], names[len(names)-1]}
	}
	return strings.Join(slices.Compact(names), between)
}

func elided(lines []Frame) []Frame {
	const outermost = 3
	if len(lines) <= maxFolded {
		return lines
	}
	gap := Frame{Function: fmt.Sprintf("(%d more)", len(lines)-maxFolded+1), System: true}
	return slices.Replace(lines, maxFolded-outermost-1, len(lines)-outermost, gap)
}

// Lines is the same text for sides that look alike, whatever their ranks and calls.
func (s Side) Lines() string { return fmt.Sprint(s.Folded()) }

func (s Side) hasCallers() bool { return len(s.Folded()) > 1 }

// rows gives the cells of the side's lines, with a column for functions if they are to be named.
func (s Side) rows(named bool) (rows [][]string) {
	switch {
	case !named:
		return [][]string{{s.Who, s.What, ShortPath(s.Where)}}
	case len(s.Stack) == 0:
		return [][]string{{s.Who, s.What, "", ShortPath(s.Where)}}
	}
	who, what := s.Who, s.What
	for _, frame := range s.Folded() {
		where := frame.Where
		if where == fmt.Sprintf("%s (%s)", frame.Function, filepath.Base(frame.Module)) {
			where = filepath.Base(frame.Module)
		}
		if where == "" && who == "" {
			where = "..." // a short row would end the columns
		}
		rows = append(rows, []string{who, what, frame.Function, ShortPath(where)})
		who, what = "", "  called from"
	}
	return rows
}
