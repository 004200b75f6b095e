package wait

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"
	_ "unsafe" // for linkname
)

// guests is what a System knows if each of its ranks is exactly one goroutine.
type guests struct {
	processors []processor  // Go's
	resting    atomic.Int64 // ranks that are parked, or have ended
}

type processor struct {
	nextLook   time.Duration // at its affinity
	migrations uint
}

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// HostGuests says that each rank will be exactly one goroutine.
func (s *System) HostGuests() { s.processors = make([]processor, runtime.GOMAXPROCS(0)) }

// Retire counts a guest that has ended.
func (s *System) Retire() { s.resting.Add(1) }

// Awake is at least the number of ranks that want a core.
func (s *System) Awake() int64 { return s.Ranks.Load() - s.resting.Load() }

// HasThreads reports whether each rank that is awake has a thread to itself. Giving way to other goroutines
// would then only wake an idle thread in vain.
func (s *System) HasThreads() bool {
	return s.Processes || len(s.processors) > 0 && s.Awake() <= int64(len(s.processors))
}

// Settle is Pace.Migrate for the threads that run guests, which gather on one core just as processes do.
func (s *System) Settle() {
	if len(s.processors) < 2 {
		return
	}
	number := procPin()
	defer procUnpin()
	if now := time.Since(processStart); number < len(s.processors) && now >= s.processors[number].nextLook {
		p := &s.processors[number]
		if _, moved := moveToCore(os.Getpid() + number); moved {
			p.migrations = min(p.migrations+1, maxMigrations)
		}
		p.nextLook = now + firstAffinityCheck<<p.migrations
	}
}
