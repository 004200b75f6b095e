// Package supervisor watches a job from outside its ranks. It ends the job on a deadlock or a timeout, starts
// the worlds that ranks spawn, and keeps a seeded run moving.
package supervisor

import (
	"sync/atomic"
	"time"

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
	var firstRace time.Time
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
		} else if f := detector.Check(j); f != nil {
			j.EndWith(f)
		} else if s.Timeout > 0 && time.Since(began) >= s.Timeout {
			j.EndWith(deadlock.Whereabouts(j, finding.Timeout, "the job was still running after "+s.Timeout.String()))
		} else {
			j.Waits.Sleep(j.Supervisor(), seen, tick, nil)
		}
	}
}

// Stop makes Run return.
func (s *Supervisor) Stop() {
	s.stopped.Store(true)
	s.Job.Waits.Wake(s.Job.Supervisor())
}
