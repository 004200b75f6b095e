package goface

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/internal/launch"
)

const (
	// TestVariable marks a process rank of a test, whose job is not for any other sim.Run to join.
	TestVariable = "SIMRUN_TEST"
	// runVariable tells a spawned process which of the program's sim.Run calls it belongs to.
	runVariable = "SIMRUN_RUN"
	// roomyRanks is the most that start with a stack of 8 KiB. For more, the memory costs more than growing does.
	roomyRanks = 256
)

// A Body is what every rank runs.
type Body = func(world *Comm)

// Settings is what the options of sim.Run and simtest.Run change.
type Settings struct {
	Config      job.Config
	Timeout     time.Duration
	Explore     int // schedules that a test tries
	ExploresAll bool
	Schedule    string    // the file of a saved one, for a test to replay
	Stderr      io.Writer // takes warnings; nil for the standard error
	// Start runs the job, and gives its failure or nil.
	Start func(*Settings, Body) *job.Failure
}

// Run checks the settings, and starts the job.
func (s *Settings) Run(body Body) *job.Failure {
	for _, allowance := range s.Config.Allow {
		if _, err := finding.ParseAllowance(allowance); err != nil {
			return launch.CannotStart(err)
		}
	}
	return s.Start(s, body)
}

func (s *Settings) refuseForTests() *job.Failure {
	if s.Config.Processes || s.Explore != 0 || s.ExploresAll || s.Schedule != "" {
		return launch.CannotStart(errors.New("an option of simtest is for tests; run a program with simrun -mode or -explore"))
	}
	return nil
}

var (
	programRuns atomic.Int64
	processBusy atomic.Bool
	errBusy     = errors.New("this process is a rank, so it cannot be in two jobs at once")
)

// asProcessOfProgram lets a program call sim.Run any number of times, as the same rank. run takes a setting for the
// environment of the processes that the rank spawns.
func asProcessOfProgram(run func(env string) *job.Failure) *job.Failure {
	number := strconv.FormatInt(programRuns.Add(1), 10)
	wanted, spawned := os.LookupEnv(runVariable)
	if spawned && wanted != number {
		return nil
	}
	failure := run(runVariable + "=" + number)
	if spawned && failure == nil {
		os.Exit(0) // what follows sim.Run is for the ranks that the program began with
	}
	return failure
}

// goroutines is the spawn.Launcher of a job in this process.
type goroutines struct {
	host
	supervisor.Supervisor
	body    Body
	connect func(*job.Rank) *backend.Endpoint
	live    atomic.Int64
}

// run returns when the job has ended, which its goroutines may not have if it has failed.
func (g *goroutines) run(j *job.Job, s *Settings) *job.Failure {
	j.Stderr = cmp.Or(s.Stderr, j.Stderr)
	g.Job, g.Timeout, g.Launcher = j, s.Timeout, g
	_ = g.Start(j.First(), nil)
	return j.Verdict(g.Run())
}

func (g *goroutines) Start(w job.World, _ []job.Command) error {
	g.live.Add(int64(w.Size()))
	for rank := range w.Size() {
		g.running.Go(func() {
			defer func() {
				if g.Job.Gone(w.ID(rank)); g.live.Add(-1) == 0 {
					g.Stop()
				}
			}()
			if w.Size() <= roomyRanks {
				job.GrowStack[[5 << 10]byte]()
			}
			joined := g.Job.Join(w.ID(rank))
			g.newRank(g.connect(joined)).run(g.body)
		})
	}
	return nil
}
