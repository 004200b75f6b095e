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

	stopped atomic.Bool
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
		spawn.Serve(j, s.Launcher)
		if j.Config.Seeded {
			j.Schedule.Tend()
		}
		if firstRace.IsZero() && j.Raced() {
			firstRace = time.Now()
		}
		if !firstRace.IsZero() && time.Since(firstRace) > raceGrace {
			j.End(job.Failure{Status: finding.Race.Status()})
		} else if f := s.conclude(detector.Check(j), &mismatched); f != nil {
			j.EndWith(f)
		} else if s.Timeout > 0 && time.Since(began) >= s.Timeout {
			j.EndWith(deadlock.Whereabouts(j, finding.Timeout, "the job was still running after "+s.Timeout.String()))
		} else {
			j.Waits.Sleep(j.Supervisor(), seen, tick, nil)
		}
	}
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
