package wait

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// moveToCore puts the calling thread on the nth of the cores that it may use, counting round, and leaves
// it free to be moved again. It gives the core, and whether the thread was elsewhere.
func moveToCore(n int) (core int, moved bool) {
	var allowed, only unix.CPUSet
	var current uint32
	if _, _, errno := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&current)), 0, 0); errno != 0 ||
		unix.SchedGetaffinity(0, &allowed) != nil {
		return -1, false
	}
	core = -1
	for left := n % allowed.Count(); left >= 0; {
		if core++; allowed.IsSet(core) {
			left--
		}
	}
	only.Set(core)
	return core, core != int(current) && unix.SchedSetaffinity(0, &only) == nil && unix.SchedSetaffinity(0, &allowed) == nil
}
