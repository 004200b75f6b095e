package sched

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/simrun-hpc/simrun/shm"
)

// relayPatience is for output that somebody has stopped reading.
const relayPatience = time.Second

var outputPipes = sync.OnceValue(func() (pipes []int) {
	for _, fd := range [...]int{unix.Stdout, unix.Stderr} {
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO {
			pipes = append(pipes, fd)
		}
	}
	return pipes
})

// awaitRelay returns once the launcher has read this process's output, so that the lines of different
// ranks come out in the order in which they ran.
func awaitRelay() {
	for _, fd := range outputPipes() {
		for began := time.Now(); time.Since(began) < relayPatience; shm.Yield() {
			if unread, _ := unix.IoctlGetUint32(fd, unix.TIOCINQ); unread == 0 {
				break
			}
		}
	}
}
