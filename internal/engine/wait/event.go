// Package wait is how a thread passes the time until another acts: it spins, yields and then sleeps, as its
// Pace says, on an Event. A Record shows the supervisor which of a rank's threads are asleep.
package wait

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// Status is the words of the segment that every wait reads.
type Status struct { //c:wait job_status
	Ended    shm.Word // the job's exit status plus 1, or 0
	Query    shm.Word // counts the times that the supervisor has asked what threads wait for
	Ranks    shm.Word // ever made
	Expiries shm.Word // counts the times that nothing but the timeout of a wait could move the job on
	Inquiry  shm.Word
}

// An Event is an event count: it advances after every change that its owner may be waiting for.
type Event struct {
	count    shm.Futex
	sleepers atomic.Int32
	Parking  int32 // from AddParkings
}

// Count is read before looking at a condition, and passed to Sleep if that was in vain.
func (e *Event) Count() uint32 { return e.count.Load() }

// A System is one process's means of waiting. This file is the only place where processes and goroutines
// sleep differently.
type System struct {
	*Status
	Processes bool
	Cores     int64
	guests

	mutex    sync.Mutex
	parkings atomic.Pointer[[]*parking]
}

// A parking is where goroutines sleep, since a futex would cost each a thread.
type parking struct {
	mutex   sync.Mutex
	woken   sync.Cond
	counted *atomic.Int64 // where its sleeper is, as a resting guest
}

func (p *parking) wake() {
	p.mutex.Lock()
	if p.counted != nil {
		p.counted.Add(-1)
		p.counted = nil
	}
	p.woken.Broadcast()
	p.mutex.Unlock()
}

// AddParkings returns the index of the first of count new ones.
func (s *System) AddParkings(count int) int32 {
	if s.Processes {
		return 0
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var parkings []*parking
	if old := s.parkings.Load(); old != nil {
		parkings = *old
	}
	for range count {
		p := new(parking)
		p.woken.L, parkings = &p.mutex, append(parkings, p)
	}
	s.parkings.Store(&parkings)
	return int32(len(parkings) - count)
}

// Wake advances an event, and wakes all who sleep on it.
func (s *System) Wake(e *Event) {
	e.count.Advance()
	switch {
	case e.sleepers.Load() == 0:
	case s.Processes:
		e.count.Wake()
	default:
		(*s.parkings.Load())[e.Parking].wake()
	}
}

// Signals are the program's signals that came while the thread was in a call. Their handlers may make calls of
// their own, so a wait runs them only where it could run a callback.
type Signals interface {
	// Sleep is the futex's, but ends as soon as this thread holds a signal, and reports that.
	Sleep(f *shm.Futex, seen uint32, limit time.Duration) bool
	// Deliver runs the handlers.
	Deliver()
	// InHandler reports whether a handler has made this call.
	InHandler() bool
}

// Sleep returns once the event's count is past seen, or after limit unless that is zero, or early. It reports
// whether one of the signals, which may be nil, is to be delivered.
func (s *System) Sleep(e *Event, seen uint32, limit time.Duration, signals Signals) (signalled bool) {
	e.sleepers.Add(1)
	defer e.sleepers.Add(-1)
	switch {
	case signals != nil:
		return signals.Sleep(&e.count, seen, limit)
	case s.Processes:
		e.count.Sleep(seen, limit)
		return false
	}
	p := (*s.parkings.Load())[e.Parking]
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if limit > 0 {
		defer time.AfterFunc(limit, p.wake).Stop()
	}
	if e.Count() == seen {
		if len(s.processors) > 0 && e.Parking != 0 && p.counted == nil { // the first is the supervisor's
			p.counted = &s.resting
			s.resting.Add(1)
		}
		p.woken.Wait()
	}
	return false
}

// Yield offers the core to another rank.
func (s *System) Yield() {
	if s.Settle(); s.HasThreads() {
		shm.Yield()
	} else {
		runtime.Gosched()
	}
}
