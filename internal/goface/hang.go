//go:build !mpi

package goface

import (
	"flag"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/deadlock"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// blockedStates are those that only another goroutine or a timer can end.
var blockedStates = []string{
	"chan receive", "chan send", "select", "chan receive (nil chan)", "chan send (nil chan)", "select (no cases)", "coroutine",
	"sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock", "sync.WaitGroup.Wait", "sync.Cond.Wait",
}

const (
	firstLook, longestPause = time.Second, 4 * time.Second
	mostGoroutines          = 20_000 // listing them stops the process
)

var (
	processBegan = time.Now()
	// looking also holds up the other jobs' supervisors, whose timers would count.
	looking sync.Mutex
)

// A hangWatch finds what Go's runtime would call a deadlock, were it not for the timers of simrun and of package testing:
// every goroutine of the process is blocked, and no timer is pending.
type hangWatch struct {
	job       *job.Job
	next      time.Time
	pause     time.Duration
	suspected bool
}

func newHangWatch(j *job.Job) *hangWatch {
	return &hangWatch{job: j, next: time.Now().Add(firstLook), pause: firstLook / 2}
}

// check must be called by the goroutine that has started the ranks. It wants two looks to agree, with the supervisor's work in between.
func (h *hangWatch) check() *finding.Finding {
	looking.Lock()
	defer looking.Unlock()
	if time.Now().Before(h.next) {
		return nil
	}
	var sides []finding.Side
	if !h.job.Config.Seeded && h.job.Pending() == nil { // a seeded rank may only be waiting for its turn
		sides = blockedForGood()
	}
	if len(sides) == 0 || !h.suspected {
		if h.suspected = len(sides) > 0; !h.suspected {
			h.next, h.pause = time.Now().Add(h.pause), min(2*h.pause, longestPause)
		}
		return nil
	}
	f := deadlock.Whereabouts(h.job, finding.Deadlock, "a goroutine waits for a channel or a lock, and nothing can end that")
	for i := range f.Sides {
		if f.Sides[i].What == "running" {
			f.Sides[i].What = "in no call"
		}
	}
	f.Sides = append(f.Sides, sides...)
	f.Advice = append(f.Advice, "Every goroutine of its process is blocked, and no timer is pending.")
	return f
}

// blockedForGood gives the places outside calls at which the ranks, and what they have started, are blocked. It gives none unless all is still.
func blockedForGood() (sides []finding.Side) {
	counts := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines:goroutines"}}
	metrics.Read(counts)
	if counts[0].Value.Uint64()+counts[1].Value.Uint64() > 1 || counts[2].Value.Uint64() > mostGoroutines || !noTimerWithin(horizon()) {
		return nil
	}
	if runtime.NumCgoCall() > 1 { // beyond the runtime's own; a thread of C's may yet call back
		return nil
	}
	caller, all := otherGoroutines()
	if slices.ContainsFunc(all, func(g goroutine) bool { return !slices.Contains(blockedStates, g.state) }) {
		return nil
	}
	counted := map[[2]string]int{}
	for _, g := range descendants(all, func(g goroutine) bool { return g.parent == caller && g.ofRank() }) {
		if side, inCall := g.side(""); !inCall {
			key := [2]string{side.What, side.Where}
			if counted[key]++; counted[key] == 1 {
				sides = append(sides, side)
			}
		}
	}
	for i, side := range sides {
		sides[i].Who = finding.Count(counted[[2]string{side.What, side.Where}], "goroutine")
	}
	slices.SortFunc(sides, func(a, b finding.Side) int { return strings.Compare(a.Where, b.Where) })
	return sides
}

// descendants gives the roots, and the goroutines that those have started.
func descendants(all []goroutine, isRoot func(goroutine) bool) (found []goroutine) {
	children := map[int][]goroutine{}
	for _, g := range all {
		if isRoot(g) {
			found = append(found, g)
		} else {
			children[g.parent] = append(children[g.parent], g)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].id]...)
	}
	return found
}

// horizon is how far off a timer may be and still count. That of "go test -timeout" lies just beyond.
func horizon() time.Duration {
	const day = 24 * time.Hour
	if f := flag.Lookup("test.timeout"); f != nil {
		if limit, _ := time.ParseDuration(f.Value.String()); limit > 0 {
			return min(time.Until(processBegan.Add(limit)), day)
		}
	}
	return day
}
