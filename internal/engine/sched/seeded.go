package sched

import (
	"math/rand/v2"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// fairSteps bounds how long ranks can keep another from running, or transfers from landing.
const fairSteps = 512

// Seeded is the Scheduler of a seeded run. A rank with two threads in calls at once goes on as in a plain run,
// but for its choices.
type Seeded struct {
	*Plain
	schedule *Schedule
	policy   policy
	who      uint64
	at       shm.Offset
	task     *Task

	parked   bool // a thread sleeps until the task is dispatched
	threaded bool
	calls    int64

	held  []func()
	timer *time.Timer
}

// NewSeeded makes the Scheduler of a rank, which must then call Join.
func (s *Schedule) NewSeeded(plain *Plain, task shm.Offset, world, rank int) *Seeded {
	r := &Seeded{Plain: plain, schedule: s, who: uint64(world+1)<<32 | uint64(rank), at: task, task: s.task(task)}
	if s.directed {
		r.policy = directed{}
	} else {
		r.policy = &random{s.strategy, rand.New(rand.NewPCG(s.seed, r.who))}
	}
	return r
}

// Join returns when the rank is first dispatched.
func (r *Seeded) Join() {
	s := r.schedule
	if r.task.priority = int64(r.Choose(chooseFirstPriority, 0)); !s.lock() {
		return
	}
	s.floor = min(s.floor, r.task.priority)
	s.arrived.Add(1)
	s.makeReady(r.at)
	s.unlock()
	r.park(false)
	r.StopIfEnded()
}

// Choose asks the policy. For a priority, n is 0.
func (r *Seeded) Choose(choice Choice, n int) int {
	s := r.schedule
	if s.waits.Ended.Load() != 0 {
		return 0 // ranks now leave in any order
	}
	return r.policy.decide(decision{r.who, s.steps.Load(), choice, n})
}

// Serial is false from the moment that two of the rank's threads are in calls at once.
func (r *Seeded) Serial() bool {
	if r.parked && !r.threaded {
		r.threaded = true
		r.schedule.job.MayNotRepeat(r.at, "makes calls from several threads")
		// The parked thread leaves the schedule when it is next dispatched.
		r.schedule.Wake(r.at)
		r.schedule.waits.Wake(&r.task.Event)
	}
	return !r.threaded
}

// Enter is a step of the run, at which a rank of higher priority takes over.
func (r *Seeded) Enter() {
	s := r.schedule
	if !r.Serial() || !s.lock() {
		return
	}
	s.moves++
	if s.steps.Add(1)%fairSteps == 0 || r.Choose(chooseDemotion, 2) == 1 {
		r.demote()
	} else if priority := r.Choose(choosePriority, 0); priority != 0 {
		r.task.priority = int64(priority)
	}
	r.reschedule(false, false)
	if r.calls++; r.calls%fairSteps == 0 {
		r.land()
	}
}

// Leave begins the time without a call, which Tend watches.
func (r *Seeded) Leave() {
	if s := r.schedule; shm.Offset(s.running.Load()) == r.at && !r.parked {
		s.outside.Store(s.departures.Add(1))
	}
}

func (r *Seeded) demote() {
	r.schedule.floor--
	r.task.priority = r.schedule.floor
	r.schedule.repollAtDemotion()
}

// Yield lets every other rank run.
func (r *Seeded) Yield() {
	if !r.Serial() {
		r.Plain.Yield()
		return
	}
	if r.schedule.lock() {
		r.demote()
		r.reschedule(false, false)
	}
	r.StopIfEnded()
}

// Block lets the next rank run.
func (r *Seeded) Block(seen uint32, limit time.Duration, onMemory, polls bool) (signalled bool) {
	if !r.Serial() {
		return r.Plain.Block(seen, limit, onMemory, polls)
	}
	if !r.schedule.lock() {
		return false
	}
	t := r.task
	t.watches, t.holds, t.repolled, t.polledAt = onMemory, len(r.held) > 0, false, r.schedule.moves
	signalled = r.reschedule(r.Record.Event.Count() == seen, polls)
	r.StopIfEnded()
	if t.repolled {
		r.land()
	}
	return signalled
}

// reschedule unlocks the schedule, and returns when the rank is the one to run.
func (r *Seeded) reschedule(blocked, polls bool) (signalled bool) {
	s, t := r.schedule, r.task
	if t.state.Load() == taskRunning {
		s.outside.Store(0)
		if !blocked && (s.ready == 0 || s.runQueue()[0].priority <= t.priority) {
			s.unlock()
			return false
		}
		if s.waits.Processes {
			awaitRelay()
		}
		s.running.Store(0)
	}
	if !blocked {
		s.makeReady(r.at)
	} else {
		t.state.Store(taskBlocked)
		s.addPoller(r.at)
	}
	if s.unlock(); s.directed && !s.Busy() {
		s.waits.Wake(s.job.Supervisor())
	}
	return r.park(polls)
}

// park sleeps until the task is dispatched. If it polls, it asks to be now and then while the job is idle, since
// what it waits for may then come from outside the schedule. A signal makes it ask too, since a handler must be scheduled.
func (r *Seeded) park(polls bool) (signalled bool) {
	s, t := r.schedule, r.task
	r.parked = true
	for seen := t.Event.Count(); t.state.Load() != taskRunning && s.waits.Ended.Load() == 0; seen = t.Event.Count() {
		var limit time.Duration
		if polls {
			limit = s.pollInterval()
		}
		if r.Sleep(&t.Event, seen, limit, !signalled) {
			signalled = true
			s.Wake(r.at)
		}
		if polls && !s.Busy() && s.lock() {
			if s.Idle() && t.state.Load() == taskBlocked {
				s.makeReady(r.at)
			}
			s.unlock()
		}
	}
	r.parked = false
	r.watchForStall()
	if r.threaded && s.lock() {
		t.state.Store(taskThreaded)
		s.running.Store(0)
		s.unlock()
	}
	return signalled
}

// Hold calls land once, since a program may count on its transfers to land in the end: when nothing else can
// happen, or after many calls, or from a timer if the rank stays in its own code.
func (r *Seeded) Hold(land func()) {
	r.held = append(r.held, land)
	r.Record.Holding.Store(1)
	r.watchForStall()
}

func (r *Seeded) watchForStall() {
	if r.timer == nil && len(r.held) > 0 {
		r.timer = time.AfterFunc(stallLimit, func() { r.FromTimer(r.landIfStalled) })
	}
}

func (r *Seeded) landIfStalled() {
	if len(r.held) == 0 || r.parked && !r.threaded { // the timers of many parked ranks would take more time than the run
		r.timer = nil
		return
	}
	if r.threaded || r.task.state.Load() == taskStalled {
		r.land()
	}
	r.timer.Reset(stallLimit / 2)
}

func (r *Seeded) land() {
	held := r.held
	r.held = nil
	for _, land := range held {
		land()
	}
	r.Record.Holding.Store(0)
	if len(held) > 0 && r.schedule.lock() {
		r.schedule.moves++
		r.schedule.unlock()
	}
}
