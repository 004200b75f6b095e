package launch

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/finding"
	"golang.org/x/sys/unix"
)

// stackRequest is the code of a SIGBUS that asks a thread to add its stack to the crash log, as libsimrun's signals.c knows.
// With EINTR, the thread was asleep, and must not go on as though its sleep were over.
const stackRequest = -0x5352

// addRunning says where some of the ranks are that run their own code when the time is up.
func (r *run) addRunning(f *finding.Finding) {
	const maxAsked, patience = 64, 200 * time.Millisecond
	asked := slices.Sorted(maps.Keys(r.ranks))
	asked = slices.DeleteFunc(asked[:min(len(asked), maxAsked)], func(pid int) bool { return !requestStack(pid) })
	if len(asked) > 0 {
		time.Sleep(patience)
	}
	var shown running
	for _, pid := range asked {
		shown.add(r.ranks[pid].name, r.crashes.read(r.ranks[pid].id).Places)
	}
	f.Sides = append(f.Sides, shown...)
}

// requestStack asks a thread that is busy, or else the first. Any other process than a native rank would die of the signal.
func requestStack(pid int) bool {
	if mapped, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)); !bytes.Contains(mapped, []byte("/libsimrun.so")) {
		return false
	}
	thread, info := pid, unix.Siginfo{Signo: int32(unix.SIGBUS), Code: stackRequest, Errno: int32(unix.EINTR)}
	states, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
	for _, path := range states {
		if state, _ := os.ReadFile(path); bytes.Contains(state, []byte(") R ")) {
			thread, _ = strconv.Atoi(filepath.Base(filepath.Dir(path)))
			info.Errno = 0
			break
		}
	}
	_, _, errno := unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(pid), uintptr(thread), uintptr(unix.SIGBUS), uintptr(unsafe.Pointer(&info)), 0, 0)
	return errno == 0
}
