package job

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// tieToLauncher has the kernel kill this process when the launcher's end of the lifeline closes. The
// launcher has arranged that for its ranks' process group, which a wrapper such as timeout leaves.
func tieToLauncher() {
	var fd int
	var inode uint64
	var file unix.Stat_t
	if _, err := fmt.Sscanf(os.Getenv(LifelineVariable), "%d:%d", &fd, &inode); err != nil || unix.Fstat(fd, &file) != nil || file.Ino != inode {
		return
	}
	// Opening the pipe anew gives this process an owner setting of its own.
	own, err := unix.Open(fmt.Sprintf("/proc/self/fd/%d", fd), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	if os.Getpid() == 1 { // the first process of a PID namespace is deaf to that signal
		go func() {
			_, _ = os.NewFile(uintptr(own), "lifeline").Read(make([]byte, 1))
			os.Exit(128 + int(syscall.SIGKILL))
		}()
		return
	}
	_, _ = unix.FcntlInt(uintptr(own), unix.F_SETOWN, os.Getpid())
	_, _ = unix.FcntlInt(uintptr(own), unix.F_SETSIG, int(syscall.SIGKILL))
	_, _ = unix.FcntlInt(uintptr(own), unix.F_SETFL, unix.O_ASYNC|unix.O_NONBLOCK)
	if _, err := unix.Read(own, make([]byte, 1)); err == nil { // the end of the pipe: the launcher is gone already
		_ = unix.Kill(os.Getpid(), syscall.SIGKILL)
	}
}
