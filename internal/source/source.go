// Package source turns places in a program into functions and source lines.
//
// A place is "MODULE+0xOFFSET", where OFFSET is a return address less the module's load bias, or what AtLine gives.
// A stack is places, innermost first, with Separator between them.
package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	// Separator is no part of any place.
	Separator    = "\x1e"
	functionMark = "\x1f" // core/places writes it too
	offsetMark   = "+0x"
)

var modules struct {
	sync.Mutex
	byPath map[string]*module
}

// AtLine is a place in a language that knows its own lines.
func AtLine(file string, line int, function string) string {
	return fmt.Sprintf("%s:%d%s%s", file, line, functionMark, function)
}

// Resolve gives the "/abs/file:line" of the innermost of a stack's frames that is the user's own. Without debug
// information it gives "function (module)". Text that is no place comes back unchanged.
func Resolve(stack string) string { return finding.Where(Frames(stack)) }

// IsLine reports whether a place that Resolve has given is a source line.
func IsLine(place string) bool {
	_, err := strconv.Atoi(place[strings.LastIndex(place, ":")+1:])
	return err == nil
}

// Frames gives the frames of a stack, up to the main program. A place has several where the compiler has inlined calls.
func Frames(stack string) (frames []finding.Frame) {
	for _, place := range withoutScaffolding(stack) {
		found, isMain := framesAt(place)
		if frames = append(frames, found...); isMain {
			break
		}
	}
	return frames
}

// OwnPlaces tells stacks apart by what lies outside installed libraries. It reads no debug information.
func OwnPlaces(stack string) string {
	var own []string
	for _, place := range withoutScaffolding(stack) {
		if !isInstalled(place) && !slices.Contains(own, place) {
			own = append(own, place)
		}
	}
	innermost, _, _ := strings.Cut(stack, Separator)
	return cmp.Or(strings.Join(own, Separator), innermost)
}

// withoutScaffolding drops the callers that are simrun's own, and an interpreter whose script's frames follow.
func withoutScaffolding(stack string) (kept []string) {
	scripted, inInterpreter := strings.Contains(stack, functionMark), false
	for i, place := range strings.Split(stack, Separator) {
		path, _, native := parse(place)
		inInterpreter = inInterpreter || scripted && native && isInterpreter(path)
		if place != "" && (!native || i == 0 || !inInterpreter && !isSimruns(path)) {
			kept = append(kept, place)
		}
	}
	return kept
}

func framesAt(place string) (frames []finding.Frame, isMain bool) {
	path, call, native := parse(place)
	if m := cachedModule(path); native && m != nil {
		return m.framesAt(call)
	}
	where, function, _ := strings.Cut(place, functionMark)
	return []finding.Frame{{Function: function, Where: where, System: isInstalled(where)}}, false
}

// parse gives the module of a native place, and an address within the call instruction.
func parse(place string) (path string, call uint64, native bool) {
	mark := strings.LastIndex(place, offsetMark)
	if mark <= 0 {
		return "", 0, false
	}
	returnAddress, err := strconv.ParseUint(place[mark+len(offsetMark):], 16, 64)
	if err != nil {
		return "", 0, false
	}
	return place[:mark], returnAddress - 1, true
}

func isInterpreter(path string) bool {
	return strings.HasPrefix(strings.TrimPrefix(filepath.Base(path), "lib"), "python")
}

func cachedModule(path string) *module {
	modules.Lock()
	defer modules.Unlock()
	m, known := modules.byPath[path]
	if !known && path != "" {
		if modules.byPath == nil {
			modules.byPath = map[string]*module{}
		}
		m = readModule(path)
		modules.byPath[path] = m
	}
	return m
}
