package job

import (
	"runtime"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/shm"
)

// A Condition is something to wait for. Whoever makes it true must Wake the rank.
type Condition interface {
	Done() bool
	// Describe is asked only when the job is about to be reported.
	Describe() Reason
}

// A Reason says what a wait is for.
type Reason struct {
	Detail string // follows the call's name: "from rank 1, tag 7"
	Peer   ID     // a rank that has to act first, or 0
	About  any    // what is waited for, as the rank's Witness knows it
	// Expires marks a wait that times out. In place of a deadlock, wait.Status.Expiries then grows.
	Expires bool
	// Unbuffered is a call that would be complete if its data had been buffered, or 0.
	Unbuffered Site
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
	r.CheckMail() // last, since whatever has just arrived may say that it was sent
}

// CheckMail applies the transfers that wait for the rank. It follows anything that orders it after other ranks.
func (r *Rank) CheckMail() {
	if r.record.mail.End.Load() != 0 {
		r.DeliverMail()
	}
}

// Wake makes a rank look again at what it waits for. Change that first.
func (j *Job) Wake(id ID) {
	j.Waits.Wake(&j.record(id).waits.Event)
	if j.Config.Seeded {
		j.Schedule.Wake(shm.Offset(id))
	}
}

// WakeSleepers is Wake after a change by an atomic operation. It spares a rank that is awake a cache miss.
func (j *Job) WakeSleepers(id ID) {
	if j.Sleepers(id).Load() != 0 || j.Config.Seeded {
		j.Wake(id)
	}
}

// Touched wakes a rank whose memory was written, if it is waiting on memory.
func (j *Job) Touched(id ID) {
	if j.record(id).waits.Watching.Load() != 0 {
		j.Wake(id)
	}
}

// Pace is for a face that waits in C.
func (r *Rank) Pace() *wait.Pace { return &r.pace }

// Wait returns once c is done. If the job ends first, it does not return.
func (r *Rank) Wait(c Condition) { r.wait(c, Until{}, false, 0) }

// WaitAtMost is Wait, but gives up once it has slept for this long. It reports whether c is done.
func (r *Rank) WaitAtMost(c Condition, limit time.Duration) bool {
	return r.wait(c, Until{}, false, limit)
}

// WaitOnMemory is Wait for a condition that a plain store can make true, with no wake.
func (r *Rank) WaitOnMemory(c Condition) { r.wait(c, Until{}, true, 0) }

// WaitFor is Wait with functions, which need not be allocated.
func (r *Rank) WaitFor(done func() bool, describe func() Reason) {
	r.wait(nil, Until{done, describe}, false, 0)
}

// Until makes a Condition of two functions.
type Until struct {
	Holds  func() bool
	Reason func() Reason
}

// Done calls Holds.
func (u Until) Done() bool { return u.Holds() }

// Describe calls Reason.
func (u Until) Describe() Reason { return u.Reason() }

// wait is for c, or for u if that is nil.
func (r *Rank) wait(c Condition, u Until, onMemory bool, limit time.Duration) (done bool) {
	if r.directed { // not in Wait, which must be inlined: each frame costs a mispredicted return after a sleep
		if e, excusable := c.(Excusable); excusable {
			r.steps.waitOrLeave(e)
			return true
		}
	}
	if c != nil {
		u = Until{c.Done, c.Describe}
	}
	j, record := r.Job, &r.record.waits
	var s *wait.Sleeper
	var deadline time.Time
	look := limit
	if onMemory || r.multiple {
		look = 0
	}
	for round := 0; ; round++ {
		seen, query := record.Event.Count(), j.header.Query.Load()
		r.Advance()
		if done = u.Holds(); done || !deadline.IsZero() && time.Now().After(deadline) {
			if round > 0 {
				r.On.Waiting.Announce(false)
			}
			r.CheckMail()
			break
		}
		if round == 0 {
			r.On.Waiting.Announce(true)
		}
		r.stopIfEnded()
		serial := r.scheduler.Serial()
		if s == nil && !serial && r.pace.Pause(&record.Event, seen, round, j.Waits.HasThreads(), r.yield) {
			continue
		}
		if s == nil {
			s = r.spareSleeper()
			r.spare = r.spare[:len(r.spare)-1]
			r.countThreads(s, onMemory)
			if record.BeginSleep(s, onMemory); limit > 0 {
				deadline = time.Now().Add(limit)
			}
			continue
		}
		if s.Replied.Load() != query {
			r.reply(s, query, u.Reason())
		}
		polls := onMemory || r.multiple
		if r.countThreads(s, onMemory); polls {
			look = j.Waits.NextPoll(look)
		}
		if r.scheduler.Block(seen, look, onMemory, polls) {
			r.deliverSignals(s)
		}
	}
	if s != nil {
		record.EndSleep(s, onMemory)
		r.spare = append(r.spare, s)
	}
	return done
}

func (r *Rank) spareSleeper() *wait.Sleeper {
	if len(r.spare) == 0 {
		s, err := r.record.waits.Sleepers.Push(r.Job.Segment, wait.Sleeper{})
		r.MustFit(err)
		r.spare = append(r.spare, s)
	}
	return r.spare[len(r.spare)-1]
}

// countThreads notes the unannounced threads that could end a wait.
func (r *Rank) countThreads(s *wait.Sleeper, onMemory bool) {
	const unknown = 1 << 20 // so that the rank never looks blocked
	if r.Process != nil && (onMemory || r.multiple) {
		s.Others.Store(int64(r.Process.OtherThreads()))
	} else if r.multiple {
		s.Others.Store(unknown)
	}
}

func (r *Rank) reply(s *wait.Sleeper, query int64, reason Reason) {
	s.Site, s.Peer, s.Expires = shm.Offset(r.SiteWithCallers()), shm.Offset(reason.Peer), reason.Expires
	s.Unbuffered = shm.Offset(reason.Unbuffered)
	r.testify(s, reason)
	s.Reply(query, reason.Detail)
}

// deliverSignals counts the thread as awake while the handlers run, for they may wait too, or never return.
// It then goes back to the same episode, or a fast timer would hide a deadlock for ever.
func (r *Rank) deliverSignals(s *wait.Sleeper) {
	s.Episode.Add(1)
	s.Replied.Store(0)
	r.Outside(r.Process.Deliver)
	s.Episode.Add(-1)
}

func (r *Rank) yield() {
	hasGoroutines := r.pace.Several && !r.multiple
	current := r.release()
	if hasGoroutines && r.Job.Config.Processes {
		runtime.Gosched()
	}
	r.Job.Waits.Yield()
	r.resume(current)
}

func (r *Rank) stopIfEnded() {
	if r.Job.header.Ended.Load() != 0 {
		r.stop()
	}
}

// Spin returns once done holds, which another rank must be only a few instructions from making true.
// It advances nothing.
func (r *Rank) Spin(done func() bool) {
	for !done() {
		r.stopIfEnded()
		r.Job.Waits.Yield()
	}
}

// Poll reports whether done holds. If not, it gives way to ranks that need the core.
func (r *Rank) Poll(done func() bool) bool { return r.PollFor(done, nil) }

// PollFor is Poll for something that a finding can name.
func (r *Rank) PollFor(done func() bool, describe func() Reason) bool {
	r.Advance()
	if done() {
		r.Looked()
		return true
	}
	r.giveWay(1, describe)
	return false
}

// GiveWay is for a call that succeeds at once, but that a program may repeat until another rank acts.
func (r *Rank) GiveWay() {
	if !r.Unyielding {
		r.Advance()
		r.giveWay(16, nil)
	}
}

// GiveWayAfterWriting is GiveWay for a call that has told the program nothing, and so is seldom a poll.
func (r *Rank) GiveWayAfterWriting() {
	const period = 64
	if r.writes++; r.writes%period == 0 || r.Unyielding || r.Job.Strict() {
		r.GiveWay()
	} else {
		r.Advance()
		r.polledInVain(nil)
	}
}

// giveWay yields at one call in every period, and much less often while cores are free.
func (r *Rank) giveWay(period uint, describe func() Reason) {
	if !r.pace.Crowded() && !r.pace.Several && !r.seeded {
		period *= 64
	}
	if r.polledInVain(describe); r.directed {
		r.steps.giveWay()
	} else if r.polls++; r.polls&(period-1) == 0 {
		r.scheduler.Yield()
	}
}

func (r *Rank) polledInVain(describe func() Reason) {
	r.stopIfEnded()
	if h := r.Job.header; h.Query.Load()|h.Inquiry.Load() != 0 {
		r.polled(describe)
	}
}
