package bridge

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// C functions, as c/core declares them.
var moduleFinder, locator, flush uintptr

// locate gives the place of a return address, or for 0 the place that the locator names.
func locate(pc uintptr) string {
	if pc == 0 {
		return askForPlace()
	}
	var bias uintptr
	name := Call(moduleFinder, pc, uintptr(unsafe.Pointer(&bias)))
	if name == 0 {
		return ""
	}
	path := String(shm.Address(name))
	if path == "" {
		path, _ = os.Executable() // without it, the place is just an offset
	}
	return fmt.Sprintf("%s+%#x", path, pc-bias)
}

func askForPlace() string {
	if locator == 0 {
		return ""
	}
	if text := Call(locator); text != 0 {
		return String(shm.Address(text))
	}
	return ""
}
