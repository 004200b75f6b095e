package wait

import (
	"runtime"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// A Pace is what a rank has learnt about sharing the machine's cores. A face that waits in C
// follows it too.
type Pace struct { //c:wait
	Several        bool // the program may make calls from several threads
	IsGoroutine    bool
	core           int32 // the one that it last moved to
	skips, penalty int32 // waits that will not yield, and how many the last slow yield caused
	cores          int64
	rank           int64 // ranks whose numbers differ by a multiple of cores prefer the same core
	job            *Status
	inbox          *shm.Word

	firstCore             int
	nextLook, NextLookInC time.Duration // at its affinity, each by its own clock
	migrations            uint
}

// Rounds of a wait before it sleeps. A process that sleeps wakes its Go runtime's monitor thread,
// which costs far more than yielding for a while.
const (
	spinRounds    = 512
	spinsPerRound = 8
	yieldRounds   = 32
	idleYields    = 1024 // while cores are free, a yield returns at once
)

// A yield to something that computes costs that its whole time slice, while a sleeper is woken at once.
// So after a slow yield some waits sleep without yielding, and more if it keeps happening.
const ( //c:wait
	slowYield        = time.Millisecond
	slowYieldPerRank = 50 * time.Microsecond
	maxPenalty       = 1024
	// With this many ranks for a core, waking them all costs more than a time slice does.
	alwaysYield = 64
)

// Ranks that wake each other end up on one core, and the kernel is slow to part them. So a rank that
// yields migrates to a core of its own, less and less often if something keeps moving it away.
const (
	firstAffinityCheck = 250 * time.Microsecond
	maxMigrations      = 12
)

// A wait that no wake may end looks again at intervals that grow from the one to the other.
const (
	firstPoll = 50 * time.Microsecond
	LastPoll  = 20 * time.Millisecond
)

var processStart = time.Now()

// NextPoll gives the interval that follows the last, which is 0 at first.
func (s *System) NextPoll(last time.Duration) time.Duration {
	return min(max(2*last, firstPoll), max(LastPoll, time.Duration(s.Ranks.Load())*firstPoll))
}

// NewPace is for a rank whose world's rank 0 prefers firstCore. C stops waiting while inbox is not 0.
func (s *System) NewPace(firstCore, rank int, inbox *shm.Word) Pace {
	return Pace{IsGoroutine: !s.Processes, core: -1, cores: s.Cores, rank: int64(rank), job: s.Status, inbox: inbox, firstCore: firstCore}
}

// Crowded reports whether ranks outnumber cores.
func (p *Pace) Crowded() bool { return p.job.Ranks.Load() > p.cores }

// SkipYields makes the next wait sleep without yielding.
func (p *Pace) SkipYields() { p.skips = 1 }

// Pause passes one round of a wait without sleeping, or reports that it is time to sleep. Only a rank with a thread
// to itself yields, since a goroutine sleeps cheaply.
func (p *Pace) Pause(e *Event, seen uint32, round int, hasThread bool, yield func()) bool {
	spins, yields := spinRounds, idleYields
	if p.Crowded() || p.Several {
		spins, yields = 0, yieldRounds
	}
	switch {
	case round < spins:
		for i := 0; i < spinsPerRound && e.Count() == seen; i++ {
		}
	case round < spins+yields && hasThread && p.skips == 0:
		p.timeYield(yield)
	default:
		p.skips = max(p.skips-1, 0)
		return false
	}
	return true
}

func (p *Pace) timeYield(yield func()) {
	began := time.Since(processStart)
	if began >= p.nextLook && !p.Several && !p.IsGoroutine {
		interval := p.Migrate()
		began = time.Since(processStart)
		p.nextLook = began + interval
	}
	yield()
	if time.Since(processStart)-began > slowYield+p.roundOfYields() {
		p.YieldWasSlow()
	} else {
		p.penalty -= (p.penalty + 31) / 32
	}
}

// Migrate moves the calling thread to the rank's own core, and says how soon that may be done again.
// It needs no Enter in a rank with one thread, nor does YieldWasSlow.
func (p *Pace) Migrate() time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	core, moved := moveToCore(p.firstCore + int(p.rank))
	if p.core = int32(core); moved {
		p.migrations = min(p.migrations+1, maxMigrations)
	}
	return max(firstAffinityCheck, p.roundOfYields()) << p.migrations
}

// YieldWasSlow makes the next few waits sleep without yielding.
func (p *Pace) YieldWasSlow() {
	if p.job.Ranks.Load() < alwaysYield*p.cores {
		p.penalty = min(4*p.penalty+1, maxPenalty)
		p.skips = p.penalty
	}
}

func (p *Pace) roundOfYields() time.Duration {
	return slowYieldPerRank * time.Duration(p.job.Ranks.Load())
}
