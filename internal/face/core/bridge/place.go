package bridge

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

// C functions, as core/c declares them.
var moduleFinder, locator, flush, unwinder uintptr

// textMark makes a pc of a place that the locator has given.
const textMark = 1 << 63

// keptStackBit makes a pc of the address of a stack that the race checker's hooks have kept.
const keptStackBit = 62 //c:race

type keptStack struct { //c:race
	count uint64
	pcs   [15]uintptr
}

// Locate gives the place of a return address, or for 0 the innermost that the locator names.
func (*program) Locate(pc uintptr) string {
	if pc == 0 {
		var innermost [1]uintptr
		if len(located(innermost[:0], 1)) == 0 {
			return ""
		}
		pc = innermost[0]
	}
	if pc&textMark != 0 {
		return String(shm.Address(pc &^ textMark))
	}
	if pc>>keptStackBit != 0 {
		stack := (*keptStack)(shm.Address(pc &^ (1 << keptStackBit)))
		var places []string
		for _, pc := range stack.pcs[:stack.count] {
			places = append(places, placeOf(pc))
		}
		return strings.Join(places, source.Separator)
	}
	return placeOf(pc)
}

func placeOf(pc uintptr) string {
	path, offset := Module(pc)
	if path == "" {
		return ""
	}
	return fmt.Sprintf("%s+%#x", path, offset)
}

var executable = sync.OnceValues(os.Executable)

// Module finds the executable or library that holds an address. The path is empty if none does.
func Module(address uintptr) (path string, offset uintptr) {
	var bias uintptr
	name := CallHelper(moduleFinder, address, uintptr(unsafe.Pointer(&bias)))
	if name == 0 {
		return "", 0
	}
	if path = String(shm.Address(name)); path == "" {
		path, _ = executable()
	}
	return path, address - bias
}

// located appends at most limit places of the language that this thread runs.
func located(stack []uintptr, limit int) []uintptr {
	if locator == 0 {
		return stack
	}
	stack = slices.Grow(stack, limit)
	places := stack[len(stack):][:limit]
	count := int(CallHelper(locator, uintptr(unsafe.Pointer(&places[0])), uintptr(limit)))
	for i := range count {
		places[i] |= textMark
	}
	return stack[:len(stack)+count]
}
