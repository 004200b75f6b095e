package job

import (
	"runtime"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// A Condition is something to wait for. Whoever makes it true must Ring the rank.
type Condition interface {
	Done() bool
	// Describe is asked only when the job is about to be reported.
	Describe() Reason
}

// A Reason says what a wait is for.
type Reason struct {
	Detail string // follows the call's name: "from rank 1, tag 7"
	Peer   ID     // a rank that has to act first, or 0
	// Expires marks a wait that times out. In place of a deadlock, Job.Expiries then grows.
	Expires bool
}

// An Advancer has work in flight, which every wait and poll moves on.
type Advancer interface{ Advance() }

// AddAdvancer registers a for the life of the rank.
func (r *Rank) AddAdvancer(a Advancer) { r.advancers = append(r.advancers, a) }

// Advance moves everything in flight as far as it can go without waiting.
func (r *Rank) Advance() {
	for _, a := range r.advancers {
		a.Advance()
	}
}

// Rounds of a wait before it sleeps. A process that sleeps wakes its Go runtime's monitor thread,
// which costs far more than yielding for a while.
const (
	spinRounds    = 64
	spinsPerRound = 64
	yieldRounds   = 32
	idleYields    = 1024 // while cores are free, a yield returns at once
)

// A wait that no ring may end looks again at growing intervals.
const (
	firstLook = 50 * time.Microsecond
	lastLook  = 20 * time.Millisecond
)

// Wait returns once c is done. If the job ends first, it does not return.
func (r *Rank) Wait(c Condition) { r.wait(c, false, 0) }

// WaitAtMost is Wait, but gives up once it has slept for this long. It reports whether c is done.
func (r *Rank) WaitAtMost(c Condition, limit time.Duration) bool { return r.wait(c, false, limit) }

// WaitOnMemory is Wait for a condition that a plain store can make true, with no ring.
func (r *Rank) WaitOnMemory(c Condition) { r.wait(c, true, 0) }

// WaitFor is Wait with functions.
func (r *Rank) WaitFor(done func() bool, describe func() Reason) { r.Wait(Until{done, describe}) }

// Until makes a Condition of two functions.
type Until struct {
	Holds  func() bool
	Reason func() Reason
}

// Done calls Holds.
func (u Until) Done() bool { return u.Holds() }

// Describe calls Reason.
func (u Until) Describe() Reason { return u.Reason() }

func (r *Rank) wait(c Condition, onMemory bool, limit time.Duration) (done bool) {
	j, bell := r.Job, &r.record.bell
	var w *waiter
	var deadline time.Time
	look := limit
	if onMemory || r.multiple {
		look = 0
	}
	for round := 0; ; round++ {
		seen, inquiry := bell.rings.Load(), j.header.inquiry.Load()
		r.Advance()
		if done = c.Done(); done || !deadline.IsZero() && time.Now().After(deadline) {
			if round > 0 && r.Observer != nil {
				r.Observer.Waiting(r.token, false)
			}
			break
		}
		if round == 0 && r.Observer != nil {
			r.Observer.Waiting(r.token, true)
		}
		r.stopIfEnded()
		inTurn := r.takesTurns()
		if w == nil && !inTurn && r.pause(seen, round) {
			continue
		}
		if w == nil {
			if w = r.beginSleep(onMemory); limit > 0 {
				deadline = time.Now().Add(limit)
			}
			continue
		}
		if w.answered.Load() != inquiry {
			r.answer(w, inquiry, c.Describe())
		}
		if onMemory || r.multiple {
			r.countThreads(w)
			look = min(max(2*look, firstLook), max(lastLook, time.Duration(j.header.ranks.Load())*firstLook))
		}
		var signalled bool
		if inTurn {
			signalled = r.blockTurn(seen, onMemory)
		} else {
			current := r.release()
			signalled = r.doze(bell, seen, look)
			r.resume(current)
		}
		if signalled {
			r.deliverSignals(w)
		}
	}
	if w != nil {
		r.endSleep(w, onMemory)
	}
	return done
}

// pause passes a moment without sleeping, or reports that it is time to sleep.
func (r *Rank) pause(seen uint32, round int) bool {
	j := r.Job
	spins, yields := spinRounds, idleYields
	if j.crowded() || r.pace.several {
		spins, yields = 0, yieldRounds
	}
	if !j.Config.Processes {
		yields = 0 // a goroutine sleeps cheaply
	}
	switch {
	case round < spins:
		for i := 0; i < spinsPerRound && r.record.bell.rings.Load() == seen; i++ {
		}
	case round < spins+yields && r.pace.skips == 0:
		r.timedYield()
	default:
		r.pace.skips = max(r.pace.skips-1, 0)
		return false
	}
	return true
}

func (r *Rank) yield() {
	hasGoroutines := r.pace.several && !r.multiple
	current := r.release()
	if hasGoroutines && r.Job.Config.Processes {
		runtime.Gosched()
	}
	r.Job.yield()
	r.resume(current)
}

func (j *Job) yield() {
	if j.Config.Processes {
		shm.Yield()
	} else {
		runtime.Gosched()
	}
}

func (r *Rank) stopIfEnded() {
	if r.Job.header.ended.Load() != 0 {
		r.stop()
	}
}

// Spin returns once done holds, which another rank must be only a few instructions from making true.
// It advances nothing.
func (r *Rank) Spin(done func() bool) {
	for !done() {
		r.stopIfEnded()
		r.Job.yield()
	}
}

// Poll reports whether done holds. If not, it gives way to ranks that need the core.
func (r *Rank) Poll(done func() bool) bool {
	r.Advance()
	if done() {
		return true
	}
	r.giveWay(1)
	return false
}

// GiveWay is for a call that succeeds at once, but that a program may repeat until another rank acts.
func (r *Rank) GiveWay() {
	if !r.Unyielding {
		r.Advance()
		r.giveWay(16)
	}
}

// giveWay yields at one call in every period, and much less often while cores are free.
func (r *Rank) giveWay(period uint) {
	if !r.Job.crowded() && !r.pace.several && r.player == nil {
		period *= 64
	}
	r.stopIfEnded()
	r.answerPolling()
	if r.polls++; r.polls&(period-1) != 0 {
		return
	}
	if r.takesTurns() {
		r.pollTurn()
	} else {
		r.yield()
	}
}
