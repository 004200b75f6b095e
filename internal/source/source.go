// Package source turns a place in a native program into its source line.
package source

import (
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
	frame, ok := lookUp(place)
	switch {
	case !ok:
		return place
	case frame.line != "":
		return frame.line
	case frame.function != "":
		return fmt.Sprintf("%s (%s)", frame.function, frame.module)
	default:
		return filepath.Base(place)
	}
}

// Function names the function that holds a place written as for Resolve, or is empty.
func Function(place string) string {
	frame, _ := lookUp(place)
	return frame.function
}

type frame struct{ module, function, line string }

func lookUp(place string) (frame, bool) {
	mark := strings.LastIndex(place, offsetMark)
	if mark <= 0 {
		return frame{}, false
	}
	path := place[:mark]
	returnAddress, err := strconv.ParseUint(place[mark+len(offsetMark):], 16, 64)
	if err != nil {
		return frame{}, false
	}
	m := cachedModule(path)
	if m == nil {
		return frame{}, false
	}
	call := returnAddress - 1 // the return address may already belong to the next line
	return frame{filepath.Base(path), m.functionAt(call), m.lineAt(call)}, true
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
