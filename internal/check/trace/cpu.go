package trace

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// MaxTimedGoroutines is the most goroutine ranks whose CPU time is known. Each takes a thread for it.
const MaxTimedGoroutines = 1024

// A cpuClock gives a rank's CPU time. The wall clock would hide a slow rank among those that wait for a core.
type cpuClock struct {
	id          int32
	known       bool // or else it follows the wall clock
	readAt, cpu int64
}

// newCPUClock must be called by the rank's own goroutine.
func newCPUClock(config *job.Config) cpuClock {
	switch {
	case config.Processes:
		return cpuClock{id: unix.CLOCK_PROCESS_CPUTIME_ID, known: true}
	case config.Size <= MaxTimedGoroutines:
		runtime.LockOSThread()
		return cpuClock{id: unix.CLOCK_THREAD_CPUTIME_ID, known: true}
	}
	return cpuClock{}
}

// at asks the system only now and then, and takes the rank to have kept its core in between.
func (c *cpuClock) at(wall int64) int64 {
	const period = 20_000 // nanoseconds
	if c.known && wall-c.readAt > period {
		var t unix.Timespec
		c.known = unix.ClockGettime(c.id, &t) == nil
		c.readAt, c.cpu = wall, t.Nano()
	}
	return c.cpu + wall - c.readAt
}
