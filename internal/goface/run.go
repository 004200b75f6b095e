package goface

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/check"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/launch"
)

const (
	// TestVariable marks a process rank of a test, whose job is not for any other sim.Run to join.
	TestVariable = "SIMRUN_TEST"
	// runVariable tells a spawned process which of the program's sim.Run calls it belongs to.
	runVariable = "SIMRUN_RUN"
	// unwindLimit is how long a failed job waits for ranks that are busy outside any call.
	unwindLimit = 500 * time.Millisecond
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

// notices are shown once, however many jobs a program runs.
var notices warn.Notices

// AsProgram runs the job that simrun has asked for, whose failure simrun reports, or else one of its own.
func AsProgram(s *Settings, body Body) *job.Failure {
	if s.Config.Processes || s.Explore != 0 || s.ExploresAll || s.Schedule != "" {
		return launch.CannotStart(errors.New("an option of simtest is for tests; run a program with simrun -mode or -explore"))
	}
	if _, inTest := os.LookupEnv(TestVariable); !inTest {
		if endpoint, err := inherited(); endpoint != nil || err != nil {
			return asProcessOfProgram(s, body)
		}
	}
	s.Stderr = notices.Sifting(cmp.Or[io.Writer](s.Stderr, os.Stderr))
	request, err := launch.Requested()
	if err != nil {
		return launch.CannotStart(err)
	}
	if request == nil {
		return AsGoroutines(s, body)
	}
	s.Config, s.Timeout = s.addedTo(request.Config), request.Timeout
	if failure := AsGoroutines(s, body); failure != nil {
		request.Exit(failure)
	}
	return nil
}

// addedTo gives what simrun asked for, with those of the program's own options that still count.
func (s *Settings) addedTo(asked job.Config) job.Config {
	asked.NoDynamics, asked.Allow = cmp.Or(asked.NoDynamics, s.Config.NoDynamics), slices.Concat(asked.Allow, s.Config.Allow)
	return asked
}

// AsGoroutines runs a job in this process.
func AsGoroutines(s *Settings, body Body) *job.Failure {
	j, err := job.Create(s.Config)
	if err != nil {
		return launch.CannotStart(err)
	}
	j.Stderr = cmp.Or(s.Stderr, j.Stderr)
	g := &goroutines{Supervisor: supervisor.Supervisor{Job: j, Timeout: s.Timeout}, body: body}
	g.Launcher = g
	_ = g.Start(j.First(), nil)
	failure := j.Verdict(g.Run())
	if failure == nil {
		g.wait()
		j.Recycle()
		return nil
	}
	g.unwind(j.Close)
	return failure
}

// goroutines is the spawn.Launcher of a job in this process.
type goroutines struct {
	host
	supervisor.Supervisor
	body Body
	live atomic.Int64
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
			g.newRank(connect(joined)).run(g.body)
		})
	}
	return nil
}

// unwind gives the ranks of a failed job a moment to leave. Nothing can stop a goroutine that makes
// no call, so after runs only when the last has gone, however late.
func (h *host) unwind(after func()) {
	done := make(chan struct{})
	go func() {
		h.wait()
		after()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(unwindLimit):
	}
}

func connect(r *job.Rank) *comm.Endpoint {
	check.Listen(r, nil, nil)
	return comm.NewEndpoint(r)
}

// inherited is the rank that this process is, or nil.
var inherited = sync.OnceValues(func() (*comm.Endpoint, error) {
	rank, err := job.JoinInherited()
	if rank == nil {
		return nil, err
	}
	return connect(rank), nil
})

var (
	programRuns atomic.Int64
	processBusy sync.Mutex
)

// asProcessOfProgram lets a program call sim.Run any number of times, as the same rank.
func asProcessOfProgram(s *Settings, body Body) *job.Failure {
	number := strconv.FormatInt(programRuns.Add(1), 10)
	wanted, spawned := os.LookupEnv(runVariable)
	if spawned && wanted != number {
		return nil
	}
	failure := AsProcess(s, body, runVariable+"="+number)
	if spawned && failure == nil {
		os.Exit(0) // what follows sim.Run is for the ranks that the program began with
	}
	return failure
}

// AsProcess runs the one rank that this process is, and exits if the job fails. Processes that the
// rank spawns get env besides the job's environment.
func AsProcess(s *Settings, body Body, env ...string) *job.Failure {
	if !processBusy.TryLock() {
		return launch.CannotStart(errors.New("this process is a rank, so it cannot be in two jobs at once"))
	}
	defer processBusy.Unlock()
	endpoint, err := inherited()
	if err != nil {
		return launch.CannotStart(err)
	}
	if endpoint == nil {
		return launch.CannotStart(errors.New("this process was not started as a rank"))
	}
	program, err := os.Executable()
	if err != nil {
		return launch.CannotStart(err)
	}
	h := host{spawn: job.Command{Program: program, Args: os.Args[1:], Env: env}}
	r, j := h.newRank(endpoint), endpoint.Rank.Job
	merged := s.addedTo(j.Config)
	j.Stderr, j.Config.NoDynamics, j.Config.Allow = cmp.Or(s.Stderr, j.Stderr), merged.NoDynamics, merged.Allow
	j.Allow(s.Config.Allow)
	r.SetState(job.Joined)
	// With no timer pending, Go would crash a rank that blocks for good, before anything could say where the ranks are.
	defer time.AfterFunc(math.MaxInt64, func() {}).Stop()
	h.running.Go(func() { r.run(body) })
	h.wait() // the launcher kills a rank that lingers after a failure
	if failure := j.Failure(); failure != nil {
		os.Exit(failure.Status)
	}
	return nil
}
