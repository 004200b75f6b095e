//go:build !mpi

package goface

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// noTimerWithin reports whether it is certain that no timer of the process is due within a time. Go does not say, but an idle
// runtime sleeps in epoll_pwait until the next one, and the kernel shows that call's timeout. So this sets a timer, and looks for it.
func noTimerWithin(horizon time.Duration) bool {
	const settle, leeway = 120 * time.Millisecond, time.Second // the first outlasts a supervisor's tick
	if horizon < 2*leeway {
		return false
	}
	defer time.AfterFunc(horizon, func() {}).Stop()
	_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(settle))), nil) // if it is cut short, the timer is not found
	threads, _ := filepath.Glob("/proc/self/task/*/syscall")
	for _, thread := range threads {
		var number, unused, milliseconds int64
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &number, &unused, &unused, &unused, &milliseconds)
		if early := horizon - time.Duration(milliseconds)*time.Millisecond; number == unix.SYS_EPOLL_PWAIT && early >= 0 && early < leeway {
			return true
		}
	}
	return false
}
