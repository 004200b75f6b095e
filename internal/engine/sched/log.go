package sched

import (
	"cmp"
	"slices"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Decision is one entry of a seeded run's log. Which rank runs follows from those about priorities.
type Decision struct {
	Who             uint64 // 1 plus the number of the rank's world, and then the rank, in 32 bits each
	Step            int64  // the calls that all ranks had begun
	Choice          Choice
	Options, Answer int
}

// A policy gives one rank's answers.
type policy interface {
	decide(Decision) (answer int, err error)
}

// Log gives the decisions so far, oldest first, if the run keeps them.
func (s *Schedule) Log() (log []Decision) {
	for _, d := range s.log.InOrder(s.segment) {
		log = append(log, *d)
	}
	return log
}

// Unreplayed counts the decisions that a replay has not reached, unless it has said that it diverged.
func (s *Schedule) Unreplayed() int { return max(int(s.unreplayed.Load()), 0) }

func byRank(a, b Decision) int { return cmp.Compare(a.Who, b.Who) }

// storeReplay puts each rank's decisions side by side, in their order.
func (s *Schedule) storeReplay(log []Decision) (err error) {
	if s.replayAt, err = s.segment.AllocRaw(shm.SizeOf[Decision](len(log))); err == nil {
		s.replaySize = copy(shm.Slice[Decision](s.segment, s.replayAt, len(log)), log)
		s.unreplayed.Store(int64(len(log)))
		slices.SortStableFunc(s.replayed(), byRank)
	}
	return err
}

func (s *Schedule) replayed() []Decision {
	return shm.Slice[Decision](s.segment, s.replayAt, s.replaySize)
}

// replay is the policy that reads a rank's answers from a log.
type replay struct {
	rest       []Decision
	unreplayed *shm.Word
}

func (s *Schedule) replayOf(who uint64) *replay {
	first, _ := slices.BinarySearchFunc(s.replayed(), Decision{Who: who}, byRank)
	return &replay{s.replayed()[first:], &s.unreplayed}
}

func (r *replay) decide(d Decision) (int, error) {
	if len(r.rest) > 0 {
		d.Answer = r.rest[0].Answer
		if d == r.rest[0] && (d.Options == 0 || uint(d.Answer) < uint(d.Options)) {
			r.rest = r.rest[1:]
			r.unreplayed.Add(-1)
			return d.Answer, nil
		}
	}
	r.unreplayed.Store(0)
	return 0, fault.Failed(fault.Other, "the replay has diverged: at step %d the log has no such decision as this", d.Step)
}
