// Package supervisor watches a job from outside its ranks. It ends the job on a deadlock or a timeout, starts
// the worlds that ranks spawn, and keeps a seeded run moving.
package supervisor

import (
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/cause"
	"github.com/simrun-hpc/simrun/internal/engine/deadlock"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/spawn"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	// tick only decides when the supervisor looks, never what it concludes.
	tick = 50 * time.Millisecond
	// quietTick is for a directed run with no step left, which is about to end one way or another.
	quietTick = time.Millisecond
	// raceGrace is how long a job goes on past its first race.
	raceGrace = time.Second
	// mismatchGrace is how long the rest of a collective's ranks get to show which of them is the odd one out.
	mismatchGrace = time.Second
)

// A Supervisor watches one job.
type Supervisor struct {
	Job      *job.Job
	Launcher spawn.Launcher
	Timeout  time.Duration // 0 for none
	// Hung, if set, finds a deadlock among ranks that are blocked outside calls.
	Hung func() *finding.Finding

	stopped   atomic.Bool
	nextCheck time.Time
	checked   time.Time // for a deadlock among the ranks of a directed run that only poll
}

// Run returns the job's failure, or nil once Stop is called.
func (s *Supervisor) Run() *job.Failure {
	j, began := s.Job, time.Now()
	var detector deadlock.Detector
	var firstRace, mismatched time.Time
	for {
		seen := j.Supervisor().Count()
		if j.Waits.Ended.Load() != 0 || s.stopped.Load() {
			return j.Failure()
		}
		mayBeStuck, pause := s.tend()
		if firstRace.IsZero() && j.Raced() {
			firstRace = time.Now()
		}
		if !firstRace.IsZero() && time.Since(firstRace) > raceGrace {
			j.End(job.Failure{Status: finding.Race.Status()})
		} else if f := s.conclude(s.check(&detector, mayBeStuck), &mismatched); f != nil {
			j.EndWith(f)
		} else if s.Timeout > 0 && time.Since(began) >= s.Timeout {
			j.EndWith(deadlock.Whereabouts(j, finding.Timeout, "the job was still running after "+s.Timeout.String()))
		} else if pause > 0 {
			j.Waits.Sleep(j.Supervisor(), seen, pause, nil)
		}
	}
}

// tend keeps the job moving. It says whether to look for a deadlock, and how long to sleep.
func (s *Supervisor) tend() (mayBeStuck bool, pause time.Duration) {
	j := s.Job
	serve := func() {
		if spawn.Serve(j, s.Launcher); j.Config.Seeded {
			j.Schedule.Tend(j.Config.Replays)
		}
	}
	if j.Config.Director == nil {
		serve()
		return true, tick
	}
	switch quiet, picked := j.Direct(serve); {
	case !j.Config.Directed:
		return true, tick
	case picked && j.Config.Director.OnlyPolls() && time.Since(s.checked) > tick:
		s.checked = time.Now()
		return true, 0
	case picked && !j.Schedule.Busy(), !quiet && j.Schedule.Idle():
		return false, 0
	case quiet && !picked:
		return true, quietTick
	default:
		return false, tick
	}
}

func (s *Supervisor) check(detector *deadlock.Detector, mayBeStuck bool) *finding.Finding {
	began := time.Now()
	if !mayBeStuck || began.Before(s.nextCheck) {
		return nil
	}
	// A check looks at every rank, and each that ends wakes the supervisor.
	defer func() { s.nextCheck = time.Now().Add(min(10*time.Since(began), tick)) }()
	if f := detector.Check(s.Job); f != nil || s.Hung == nil {
		return f
	}
	return s.Hung()
}

// conclude gives the finding that ends the job, if it is time for one. stuck is a deadlock that has been proved, or nil.
func (s *Supervisor) conclude(stuck *finding.Finding, pendingSince *time.Time) *finding.Finding {
	if p := s.Job.Pending(); p != nil {
		if pendingSince.IsZero() {
			*pendingSince = time.Now()
		}
		return cause.Mismatch(s.Job, p, stuck == nil && time.Since(*pendingSince) < mismatchGrace)
	}
	if stuck == nil {
		return nil
	}
	return cause.Explain(s.Job, stuck)
}

// Stop makes Run return.
func (s *Supervisor) Stop() {
	s.stopped.Store(true)
	s.Job.Waits.Wake(s.Job.Supervisor())
}
