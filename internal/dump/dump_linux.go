package dump

import (
	"bytes"
	"os"
	"syscall"
	"unsafe"
)

// overrideWrite takes all that the Go runtime itself writes. The runtime promises to keep it.
//
//go:linkname overrideWrite runtime.overrideWrite
var overrideWrite func(fd uintptr, p unsafe.Pointer, n int32) int32

var (
	report struct {
		opening, advice []byte
		status          uintptr
	}
	lastWords     [1024]byte
	lastWordsSize int
)

// Shorten replaces a dump with an error that gives the runtime's reason and what may lie behind it, unless the user
// has asked to hear from the runtime.
func Shorten(who, causes string, status int) {
	if os.Getenv("GOTRACEBACK") != "" || os.Getenv("GODEBUG") != "" {
		return
	}
	report.opening = []byte("simrun: error: the Go runtime in " + who + " has failed:\n")
	report.advice = []byte("  " + causes + "\n  If not, this is a bug in simrun. GOTRACEBACK=all shows the runtime's stacks.\n")
	report.status, overrideWrite = uintptr(status), writeWithoutDump
}

// writeWithoutDump keeps the first paragraph of a dump, which gives the reason. It must not allocate or store a
// pointer, since the runtime is in no state for that.
func writeWithoutDump(fd uintptr, p unsafe.Pointer, n int32) int32 {
	if fd != uintptr(syscall.Stderr) {
		return write(fd, unsafe.Slice((*byte)(p), n))
	}
	lastWordsSize += copy(lastWords[lastWordsSize:], unsafe.Slice((*byte)(p), n))
	reason, _, ended := bytes.Cut(lastWords[:lastWordsSize], []byte("\n\n"))
	if ended || lastWordsSize == len(lastWords) {
		write(fd, report.opening)
		write(fd, lastWords[:min(len(reason)+1, len(lastWords))])
		write(fd, report.advice)
		_, _, _ = syscall.RawSyscall(syscall.SYS_EXIT_GROUP, report.status, 0, 0)
	}
	return n
}

func write(fd uintptr, data []byte) int32 {
	written, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	if errno != 0 {
		return -int32(errno)
	}
	return int32(written)
}
