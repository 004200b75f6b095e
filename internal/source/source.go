// Package source turns a place in a native program into its source line.
package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

const offsetMark = "+0x"

var modules struct {
	sync.Mutex
	byPath map[string]*module
}

// Resolve turns "MODULE+0xOFFSET", where OFFSET is a return address less the module's load bias, into
// "/abs/file:line". Without debug information it gives "function (module)". Any other text, and a
// place in a module that cannot be read, comes back unchanged.
func Resolve(place string) string {
	m, call := lookUp(place)
	if m == nil {
		return place
	}
	if line := m.lineAt(call); line != "" {
		return line
	}
	if function := m.functionAt(call); function != "" {
		return fmt.Sprintf("%s (%s)", function, m.name)
	}
	return filepath.Base(place)
}

// IsLine reports whether a place that Resolve has given is a source line.
func IsLine(place string) bool {
	_, err := strconv.Atoi(place[strings.LastIndex(place, ":")+1:])
	return err == nil
}

// A Frame is one step of a backtrace. Its Function is empty if unknown.
type Frame struct{ Function, Where string }

// Frames gives the frames at a place that is written as for Resolve, innermost first. There are
// several where the compiler has inlined calls.
func Frames(place string) []Frame {
	m, call := lookUp(place)
	if m == nil {
		return []Frame{{Where: place}}
	}
	line := m.lineAt(call)
	if line != "" {
		if frames := m.inlinedFrames(call, line); len(frames) > 0 {
			return frames
		}
	}
	return []Frame{{m.functionAt(call), cmp.Or(line, filepath.Base(place))}}
}

// lookUp gives the module of a place, or nil, and an address within the call instruction.
func lookUp(place string) (m *module, call uint64) {
	mark := strings.LastIndex(place, offsetMark)
	if mark <= 0 {
		return nil, 0
	}
	returnAddress, err := strconv.ParseUint(place[mark+len(offsetMark):], 16, 64)
	if err != nil {
		return nil, 0
	}
	return cachedModule(place[:mark]), returnAddress - 1
}

func cachedModule(path string) *module {
	modules.Lock()
	defer modules.Unlock()
	m, known := modules.byPath[path]
	if !known {
		if modules.byPath == nil {
			modules.byPath = map[string]*module{}
		}
		m = readModule(path)
		modules.byPath[path] = m
	}
	return m
}
