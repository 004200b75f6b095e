package job

import (
	"runtime"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// A Pace is what a process rank has learnt about sharing the machine's cores. A face that waits in C
// follows it too.
type Pace struct { //c:wait
	several        bool  // the program may make calls from several threads
	core           int32 // the core that it last chose
	skips, penalty int32 // waits that will not yield, and how many the last slow yield caused
	cores          int64
	rank           int64 // ranks whose numbers differ by a multiple of cores have the same home
	job            *vitals
	inbox          *shm.Word

	nextLook, nextLookInC time.Duration // each by its own clock
	moves                 uint
}

// A yield to something that computes costs that its whole time slice, while a sleeper is woken at once.
// So after a slow yield some waits sleep without yielding, and more if it keeps happening.
const ( //c:wait
	slowYield        = time.Millisecond
	slowYieldPerRank = 50 * time.Microsecond
	maxShyness       = 1024
	// With this many ranks for a core, waking them all costs more than a time slice does.
	neverShy = 64
)

// Ranks that wake each other end up on one core, and the kernel is slow to part them. So a rank that
// yields goes back to a core of its own, less and less often if something keeps moving it away.
const (
	firstHomeLook = 250 * time.Microsecond
	maxMoves      = 12
)

var processStart = time.Now()

// Pace is for a face that waits in C.
func (r *Rank) Pace() *Pace { return &r.pace }

func (r *Rank) timedYield() {
	p, began := &r.pace, time.Since(processStart)
	if began >= p.nextLook && !p.several {
		interval := r.Migrate()
		began = time.Since(processStart)
		p.nextLook = began + interval
	}
	r.yield()
	if time.Since(processStart)-began > slowYield+r.roundOfYields() {
		r.YieldWasSlow()
	} else {
		p.penalty -= (p.penalty + 31) / 32
	}
}

// Migrate moves the calling thread to the rank's own core, and says how soon that may be done again.
// It needs no Enter in a rank with one thread, nor does YieldWasSlow.
func (r *Rank) Migrate() time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p := &r.pace
	core, moved := moveToCore(int(r.Job.header.launcher) + int(r.record.rank))
	if p.core = int32(core); moved {
		p.moves = min(p.moves+1, maxMoves)
	}
	return max(firstHomeLook, r.roundOfYields()) << p.moves
}

// YieldWasSlow makes the next few waits sleep without yielding.
func (r *Rank) YieldWasSlow() {
	p := &r.pace
	if r.Job.header.ranks.Load() >= neverShy*p.cores {
		return
	}
	p.penalty = min(4*p.penalty+1, maxShyness)
	p.skips = p.penalty
}

func (r *Rank) roundOfYields() time.Duration {
	return slowYieldPerRank * time.Duration(r.Job.header.ranks.Load())
}
