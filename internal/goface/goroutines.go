package goface

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// A goroutine is what the runtime's list of all says of one.
type goroutine struct {
	id, parent int
	state      string          // such as "chan receive"
	frames     []runtime.Frame // innermost first, with only their functions, files and lines
}

// otherGoroutines gives the caller's id and all the rest, or none if they are too many.
func otherGoroutines() (caller int, all []goroutine) {
	const roomForEach, mostRoom = 8 << 10, 64 << 20
	text := make([]byte, min((runtime.NumGoroutine()+16)*roomForEach, mostRoom))
	size := runtime.Stack(text, true)
	if size == len(text) {
		return 0, nil
	}
	for _, paragraph := range strings.Split(string(text[:size]), "\n\n") {
		lines := strings.Split(paragraph, "\n")
		_, state, _ := strings.Cut(lines[0], "[")
		g := goroutine{state: state[:max(strings.IndexAny(state, ",]"), 0)]}
		_, parent, _ := strings.Cut(paragraph, " in goroutine ")
		_, _ = fmt.Sscanf(paragraph, "goroutine %d", &g.id)
		_, _ = fmt.Sscan(parent, &g.parent) // the main goroutine has none
		for i := 2; i < len(lines) && !strings.HasPrefix(lines[i-1], "created by"); i++ {
			if place, isPlace := strings.CutPrefix(lines[i], "\t"); isPlace {
				place, _, _ = strings.Cut(place, " +0x")
				colon := max(strings.LastIndexByte(place, ':'), 0)
				line, _ := strconv.Atoi(place[colon+1:])
				g.frames = append(g.frames, runtime.Frame{Function: lines[i-1][:max(strings.LastIndexByte(lines[i-1], '('), 0)], File: place[:colon], Line: line})
			}
		}
		all = append(all, g)
	}
	return all[0].id, all[1:]
}

func (g goroutine) calls(prefix string) bool {
	return slices.ContainsFunc(g.frames, func(frame runtime.Frame) bool { return strings.HasPrefix(frame.Function, prefix) })
}

// ofRank reports whether the goroutine is a rank's, or one from Comm.Go.
func (g goroutine) ofRank() bool { return g.calls(module + "internal/goface.(*Rank).supervised") }

// side names the user's innermost line, and reports whether that is in a call of simrun's.
func (g goroutine) side(who string) (_ finding.Side, inCall bool) {
	i := slices.IndexFunc(g.frames, isUsers)
	if i < 0 {
		return finding.Side{}, true
	}
	side := finding.Side{Who: who, What: g.state, Where: place(g.frames[i])}
	if inCall = i > 0 && strings.HasPrefix(g.frames[i-1].Function, module); inCall {
		side.What = strings.NewReplacer("[...]", "", "(*", "", ")", "").Replace(shortName(g.frames[i-1].Function))
	}
	return side, inCall
}
