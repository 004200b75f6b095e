package sched

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/shm"
)

// A blocked task polls if it watches plain memory, or holds transfers back. Nobody wakes it for either, so it runs
// once more before the job counts as idle, and whenever another task is demoted.
type polling struct {
	watches, holds, repolled bool
	polledAt                 int64      // the schedule's moves
	previous, next           shm.Offset // in its list
}

type pollers struct {
	watchers, holders shm.Offset // lists; a task that does both is in the second
	pollerCount       int
	demotions         int // since they all ran
}

// More than fewPollers run less often, or a run's cost would grow with the square of its ranks.
const fewPollers = 32

func (p *pollers) listOf(t *Task) *shm.Offset {
	switch {
	case t.holds:
		return &p.holders
	case t.watches:
		return &p.watchers
	}
	return nil
}

func (s *Schedule) addPoller(at shm.Offset) {
	t := s.task(at)
	if list := s.listOf(t); list != nil {
		if t.previous, t.next, *list = 0, *list, at; t.next != 0 {
			s.task(t.next).previous = at
		}
		s.pollerCount++
	}
}

func (s *Schedule) removePoller(t *Task) {
	link := s.listOf(t)
	if link == nil {
		return
	}
	if t.previous != 0 {
		link = &s.task(t.previous).next
	}
	if *link = t.next; t.next != 0 {
		s.task(t.next).previous = t.previous
	}
	s.pollerCount--
}

// repoll readies those of a list that have transfers to land, or have not looked since a program last ran.
func (s *Schedule) repoll(list shm.Offset) {
	for at := list; at != 0; {
		t := s.task(at)
		if t.holds || t.polledAt != s.moves {
			t.repolled = true
			s.makeReady(at)
		}
		at = t.next
	}
}

func (s *Schedule) repollAtDemotion() {
	if s.demotions++; s.demotions*fewPollers >= s.pollerCount {
		s.demotions = 0
		s.repoll(s.holders)
		s.repoll(s.watchers)
	}
}

// repollWhenIdle first tries what the holders can do for many watchers, since a transfer that lands wakes its target.
func (s *Schedule) repollWhenIdle() {
	many := s.pollerCount > fewPollers
	if s.repoll(s.holders); !many || s.ready == 0 {
		s.repoll(s.watchers)
	}
}

// pollInterval is how long a parked task sleeps before it looks whether the job has become idle.
func (s *Schedule) pollInterval() time.Duration {
	if !s.Busy() {
		return wait.LastPoll
	}
	return wait.LastPoll * time.Duration(max(s.waits.Ranks.Load()/fewPollers, 1))
}
