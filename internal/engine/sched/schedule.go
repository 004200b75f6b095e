package sched

import (
	"fmt"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/shm"
)

// Shared is what the ranks of a seeded run keep in the segment. One rank runs, and the others sleep.
type Shared struct {
	locked     shm.Word
	arrived    shm.Word // nobody is dispatched until this equals the number of ranks
	running    shm.Word // a task
	outside    shm.Word // the departure with which the running rank went back to its program, or 0
	departures shm.Word
	steps      shm.Word // calls begun under the schedule
	moves      int64    // times that a program has run, and so may have stored to memory
	floor      int64    // below every priority
	queue      shm.Offset
	ready      int // tasks in the queue
	pollers

	directed bool
	stepLog
}

// A Task is a rank's entry in the schedule. Its offset names the rank.
type Task struct {
	Event    wait.Event // advances when it is dispatched
	state    shm.Word
	priority int64
	polling
}

const (
	taskNew = iota
	taskReady
	taskRunning
	taskBlocked
	taskStalled  // it ran too long without a call, and runs on beside the others until its next
	taskThreaded // it has threads, and has left the schedule
	taskGone
)

// A rank that stays in its own code this long may be waiting there for another.
const (
	stallLimit     = 100 * time.Millisecond
	exitStallLimit = time.Second // ending a process takes a while, and waits for nobody
)

// A Job is what a Schedule needs of its job.
type Job interface {
	Progress(task shm.Offset) (finalized, gone bool)
	// MayNotRepeat warns of what a rank has done outside the schedule.
	MayNotRepeat(task shm.Offset, what string)
	// Supervisor is woken when every rank of a directed run waits.
	Supervisor() *wait.Event
}

// A Schedule is one process's view of a seeded run.
type Schedule struct {
	*Shared
	job      Job
	segment  *shm.Segment
	waits    *wait.System
	seed     uint64
	strategy strategy

	watched int64 // the departure that Tend last saw, and since when
	since   time.Time
}

// Open gives the view. One process must then call Start.
func Open(job Job, segment *shm.Segment, shared *Shared, waits *wait.System, seed uint64) *Schedule {
	return &Schedule{Shared: shared, job: job, segment: segment, waits: waits, seed: seed, strategy: strategyOf(seed)}
}

// Start readies the run.
func (s *Schedule) Start(maxRanks int, directed bool) (err error) {
	s.directed = directed
	s.queue, err = s.segment.AllocRaw(shm.SizeOf[queued](maxRanks))
	return err
}

func (s *Schedule) task(at shm.Offset) *Task { return shm.At[Task](s.segment, at) }

// lock fails only once the job has ended, when the holder may have been killed.
func (s *Schedule) lock() bool {
	for !s.locked.CompareAndSwap(0, 1) {
		if s.waits.Ended.Load() != 0 {
			return false
		}
		s.waits.Yield()
	}
	return true
}

// unlock first dispatches the best ready task, if none runs.
func (s *Schedule) unlock() {
	var next *Task
	if s.Idle() {
		if s.ready == 0 {
			s.repollWhenIdle()
		}
		if s.ready > 0 {
			at := s.popReady()
			next = s.task(at)
			s.outside.Store(0)
			s.running.Store(int64(at))
			next.state.Store(taskRunning)
		}
	}
	s.locked.Store(0)
	if next != nil {
		s.waits.Wake(&next.Event)
	}
}

// Idle reports whether all ranks have joined, and none has been dispatched.
func (s *Schedule) Idle() bool { return !s.Busy() && s.arrived.Load() == s.waits.Ranks.Load() }

// Busy reports whether a rank has been dispatched.
func (s *Schedule) Busy() bool { return s.running.Load() != 0 }

// Suspend keeps ranks from being dispatched.
func (s *Schedule) Suspend() { s.arrived.Add(-1) }

// Resume undoes Suspend. The next Tend dispatches.
func (s *Schedule) Resume() { s.arrived.Add(1) }

func (s *Schedule) makeReady(at shm.Offset) {
	t := s.task(at)
	if t.state.Load() == taskBlocked {
		s.removePoller(t)
	}
	t.state.Store(taskReady)
	s.pushReady(queued{at, t.priority})
}

// Wake readies a task if it is blocked.
func (s *Schedule) Wake(task shm.Offset) {
	if s.lock() {
		if s.task(task).state.Load() == taskBlocked {
			s.makeReady(task)
		}
		s.unlock()
	}
}

// Exit is for a rank that has ended. It takes no lock, so the next Tend dispatches.
func (s *Schedule) Exit(task shm.Offset) {
	if s.task(task).state.CompareAndSwap(taskNew, taskGone) {
		s.arrived.Add(1)
	}
}

// Tend is the supervisor's part. It runs the next rank in place of one that has ended, or that runs too long, unless it is patient.
func (s *Schedule) Tend(patient bool) {
	if !s.lock() {
		return
	}
	defer s.unlock()
	at, departure, limit := shm.Offset(s.running.Load()), s.outside.Load(), stallLimit
	if at == 0 {
		return
	}
	finalized, gone := s.job.Progress(at)
	if s.directed {
		limit = directedStallLimit
	} else if finalized {
		limit = exitStallLimit
	}
	switch {
	case gone:
		s.task(at).state.Store(taskGone)
	case departure == 0 || departure != s.watched:
		s.watched, s.since = departure, time.Now()
		return
	case patient || time.Since(s.since) < limit:
		return
	default:
		s.task(at).state.Store(taskStalled)
		if s.directed && !finalized {
			s.job.MayNotRepeat(at, fmt.Sprintf("made no call for %v, and may be spinning on memory", limit))
		} else if !s.directed && s.ready+s.pollerCount > 0 {
			s.job.MayNotRepeat(at, fmt.Sprintf("made no call for %v, so the next rank runs beside it", limit))
		}
	}
	s.moves++
	s.running.Store(0)
}
