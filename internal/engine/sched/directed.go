package sched

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/shm"
)

// directedStallLimit is long, since a directed run cannot go on past a stall.
const directedStallLimit = 10 * time.Second

// A stepLog carries the ranks' entries to the supervisor's search.Director.
type stepLog struct {
	entries        shm.Offset
	length, room   int
	Tokens, Hashes shm.Word // the last token given out; the sum of the hashes of each rank's calls
}

// directed is the policy of a run whose real choices are steps. It has every call wait that may.
type directed struct{}

func (directed) decide(d decision) int {
	switch d.choice {
	case ChooseUnbuffered:
		return 1
	case chooseFirstPriority:
		return -int(d.who)
	default:
		return 0
	}
}

// Append adds to the log.
func (s *Schedule) Append(entry *search.Entry) error {
	if !s.lock() {
		return nil
	}
	defer s.locked.Store(0)
	if s.length == s.room {
		room := max(2*s.room, 32)
		at, err := s.segment.AllocRaw(shm.SizeOf[search.Entry](room))
		if err != nil {
			return err
		}
		if s.room > 0 {
			copy(shm.Slice[search.Entry](s.segment, at, room), s.logged())
			s.segment.Free(s.entries, shm.SizeOf[search.Entry](s.room))
		}
		s.entries, s.room = at, room
	}
	s.length++
	s.logged()[s.length-1] = *entry
	return nil
}

func (s *Schedule) logged() []search.Entry {
	return shm.Slice[search.Entry](s.segment, s.entries, s.length)
}

// Drain hands the log over, and reports whether that is all until a step is taken, since every rank waits.
func (s *Schedule) Drain(d *search.Director) (quiet bool) {
	if s.lock() {
		defer s.locked.Store(0)
	} else if s.locked.Load() != 0 { // the job has ended, and a rank was killed halfway
		return false
	}
	for i := range s.logged() {
		d.Read(&s.logged()[i])
	}
	s.length = 0
	return s.Idle() && s.ready == 0
}
