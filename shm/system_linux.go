package shm

import (
	"math"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	futexWait = 0
	futexWake = 1
)

func anonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("simrun", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "shared memory"), nil
}

func threadID() int { return unix.Gettid() }

// largestFile is the limit past which the kernel would kill the process.
func largestFile() uint64 {
	limit := unix.Rlimit{Cur: math.MaxUint64}
	_ = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit)
	return limit.Cur
}

func punchHole(file *os.File, start, size int64) error {
	return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, start, size)
}

func isHole(file *os.File, position int64) bool {
	data, err := unix.Seek(int(file.Fd()), position, unix.SEEK_DATA)
	return err == unix.ENXIO || err == nil && data > position
}

// dataExtents gives the parts of a file that are no holes, unless they are more than limit bytes.
func dataExtents(file *os.File, limit int64) (all []extent, known bool) {
	for fd, end := int(file.Fd()), int64(0); limit >= 0; {
		start, err := unix.Seek(fd, end, unix.SEEK_DATA)
		if err != nil {
			return all, err == unix.ENXIO
		}
		if end, err = unix.Seek(fd, start, unix.SEEK_HOLE); err != nil {
			break
		}
		all, limit = append(all, extent{start, end - start}), limit-(end-start)
	}
	return nil, false
}

// Yield offers the core to another thread. Go's scheduler is not told, which keeps its monitor
// thread asleep.
func Yield() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// Sleep waits while the counter equals seen, for at most limit unless that is zero. It may return early.
func (f *Futex) Sleep(seen uint32, limit time.Duration) {
	var timeout *unix.Timespec
	if limit > 0 {
		timeout = new(unix.NsecToTimespec(int64(limit)))
	}
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWait, uintptr(seen), uintptr(unsafe.Pointer(timeout)), 0, 0)
}

// Wake ends every Sleep.
func (f *Futex) Wake() {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWake, math.MaxInt32)
}

// allowAccess lets the descendants of a process reach this one's memory where Yama is in force.
// Without Yama the call fails and is not needed.
func allowAccess(ancestor int) { _ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(ancestor), 0, 0, 0) }

func findPIDNamespace() pidNamespace {
	var file unix.Stat_t
	if unix.Stat("/proc/self/ns/pid", &file) != nil {
		return pidNamespace{}
	}
	return pidNamespace{file.Dev, file.Ino}
}

// copyDirect moves bytes between local and the start of the spans, and says how many it moved.
func copyDirect(pid int, local []byte, spans []Span, write bool) (int, error) {
	here, call := unix.Iovec{Base: &local[0]}, uintptr(unix.SYS_PROCESS_VM_READV)
	if here.SetLen(len(local)); write {
		call = unix.SYS_PROCESS_VM_WRITEV
	}
	// A raw call, since it only copies, and a proper one wakes the Go runtime's monitor thread.
	moved, _, errno := unix.RawSyscall6(call, uintptr(pid), uintptr(unsafe.Pointer(&here)), 1, uintptr(unsafe.Pointer(&spans[0])), uintptr(len(spans)), 0)
	if errno != 0 {
		return 0, errno
	}
	return int(moved), nil
}

// Capacity is the most memory that the machine could ever provide, swap included.
func Capacity() int {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 1 << positionBits
	}
	return int((info.Totalram + info.Totalswap) * uint64(info.Unit))
}
