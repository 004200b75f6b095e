//go:build !mpi

package goface

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/simrun-hpc/simrun/internal/check"
	"github.com/simrun-hpc/simrun/internal/check/gorace"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// unwindLimit is how long a failed job waits for ranks that are busy outside any call.
const unwindLimit = 500 * time.Millisecond

// notices are shown once, however many jobs a program runs.
var notices warn.Notices

// AsProgram runs the job that simrun has asked for, whose failure simrun reports, or else one of its own.
func AsProgram(s *Settings, body Body) *job.Failure {
	if failure := s.refuseForTests(); failure != nil {
		return failure
	}
	if _, inTest := os.LookupEnv(TestVariable); !inTest {
		if endpoint, err := inherited(); endpoint != nil || err != nil {
			return asProcessOfProgram(func(env string) *job.Failure { return AsProcess(s, body, env) })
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
	g := &goroutines{body: body, connect: connector()}
	j, err := job.Create(s.Config)
	if err != nil {
		return launch.CannotStart(err)
	}
	j.Segment.ShowData(!j.Strict())
	g.Hung = newHangWatch(j).check
	failure := g.run(j, s)
	if failure == nil {
		g.wait()
		j.Recycle()
		return nil
	}
	g.unwind(j.Close)
	return failure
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

// connector is for the ranks of one job.
func connector() func(*job.Rank) *comm.Endpoint {
	detector := new(gorace.Job)
	return func(r *job.Rank) *comm.Endpoint {
		check.Listen(r, nil, nil)
		detector.Listen(r)
		return comm.NewEndpoint(r)
	}
}

// inherited is the rank that this process is, or nil.
var inherited = sync.OnceValues(func() (*comm.Endpoint, error) {
	rank, err := job.JoinInherited()
	if rank == nil {
		return nil, err
	}
	return connector()(rank), nil
})

// AsProcess runs the one rank that this process is, and exits if the job fails. Processes that the
// rank spawns get env besides the job's environment.
func AsProcess(s *Settings, body Body, env ...string) *job.Failure {
	if !processBusy.CompareAndSwap(false, true) {
		return launch.CannotStart(errBusy)
	}
	defer processBusy.Store(false)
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
	h.running.Go(func() { r.run(body) })
	h.waitOrFindHang(j)
	if failure := j.Failure(); failure != nil {
		os.Exit(failure.Status)
	}
	return nil
}

// waitOrFindHang is wait for a rank that is a process. The launcher kills one that lingers after a failure.
func (h *host) waitOrFindHang(j *job.Job) {
	done, watch := make(chan struct{}), newHangWatch(j)
	go func() {
		h.wait()
		close(done)
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(max(time.Until(watch.next), firstLook/10)):
			if f := watch.check(); f != nil {
				j.EndWith(f)
				return
			}
		}
	}
}
