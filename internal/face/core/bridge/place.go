package bridge

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// C functions, as core/c declares them.
var moduleFinder, locator, flush uintptr

// Locate gives the place of a return address, or for 0 the place that the locator names.
func (program) Locate(pc uintptr) string {
	if pc == 0 {
		return askForPlace()
	}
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

func askForPlace() string {
	if locator == 0 {
		return ""
	}
	if text := CallHelper(locator); text != 0 {
		return String(shm.Address(text))
	}
	return ""
}
