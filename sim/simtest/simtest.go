// Package simtest runs the ranks of a parallel job inside a test.
//
//	func TestSum(t *testing.T) {
//		simtest.Run(t, 8, func(t *simtest.T, world *sim.Comm) {
//			if got := sim.AllreduceValue(world, 1, sim.Sum); got != 8 {
//				t.Errorf("got %d, want 8", got)
//			}
//		})
//	}
//
// Plain "go test" runs that. Each call is a job of its own, so parallel tests and subtests work, and
// misuse, a deadlock or a panic fails that test alone.
//
// Four environment variables change every job, whatever its options: SIMRUN_SEED=N is [sim.Seed],
// SIMRUN_EXPLORE=N is [Explore] and SIMRUN_EXPLORE=all [ExploreAll], SIMRUN_SCHEDULE=FILE is [Schedule], and
// SIMRUN_RACE=1 is [sim.Race].
//
// With the build tag mpi, the test binary runs under a real library's launcher, and each job runs once, on its first processes.
// A test is then skipped if it needs more ranks than there are, pretend nodes, the separate memory model or [Try].
package simtest

import (
	"slices"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/sim"
)

// Run calls body once for each of the given number of ranks, and returns when all have ended.
// If the job fails, Run logs the report and stops the test, as t.Fatal does.
//
// Unless there is a [sim.Timeout], the job ends shortly before the test binary's own deadline, so that
// the report can say where each rank was.
func Run(t testing.TB, ranks int, body func(t *T, world *sim.Comm), options ...sim.Option) {
	t.Helper()
	s := &session{parent: t}
	s.require(s.run(ranks, body, options))
}

// Try is Run for a job that is meant to fail: it returns the *[sim.Error], and lets the test go on.
// A rank's t.Error or t.Fatal still fails the test.
func Try(t testing.TB, ranks int, body func(t *T, world *sim.Comm), options ...sim.Option) error {
	t.Helper()
	mayFail(t)
	return (&session{parent: t}).run(ranks, body, options)
}

// Processes makes each rank a process, so that ranks share no Go variables, as on a cluster. It needs Linux.
//
// Each process is the test binary again. It runs this one test up to this one call, runs its rank,
// and exits without the cleanups that the test has registered so far. On the way it passes over other
// jobs of processes, for which [Try] returns nil, so give each Try a subtest of its own. The test
// must reach the call the same way every time.
func Processes() sim.Option { return func(s *goface.Settings) { s.Config.Processes = true } }

// Explore runs the job again and again, under that many seeds from 1 or from the given [sim.Seed]. It
// stops at the first run that fails, and logs the command that replays it. Only the logs of that run,
// or else of the last, are shown. The runs follow one another, so each sees what the last left in Go variables.
// A failure is run some more times, to find the choices that it needs.
func Explore(schedules int) sim.Option {
	return func(s *goface.Settings) { s.Explore, s.ExploresAll, s.Schedule = schedules, false, "" }
}

// ExploreAll is [Explore] for every schedule that can differ. The test fails unless all of them are known to pass.
// The job must make the same calls whenever it gets the same answers. A [sim.Timeout] is for all the runs together.
func ExploreAll() sim.Option {
	return func(s *goface.Settings) { s.Explore, s.ExploresAll, s.Schedule = 0, true, "" }
}

// Schedule replays the failure that exploring has saved in a file. The test fails if the job no longer fits it.
func Schedule(file string) sim.Option {
	return func(s *goface.Settings) { s.Explore, s.ExploresAll, s.Schedule = 0, false, file }
}

func (s *session) run(ranks int, body func(*T, *sim.Comm), options []sim.Option) error {
	s.parent.Helper()
	inTest := func(settings *goface.Settings) { settings.Start, settings.Stderr = s.start, s }
	all := slices.Concat(options, []sim.Option{sim.Ranks(ranks), inTest})
	err := sim.Run(func(world *sim.Comm) { runRank(s, world, body) }, all...)
	if s.skipped {
		s.parent.SkipNow()
	}
	return err
}

// require stops the test if its job has failed.
func (s *session) require(err error) {
	s.parent.Helper()
	if s.stopped {
		s.parent.FailNow() // the rank has said why
	} else if err != nil {
		s.parent.Fatal(err)
	}
}

// timeLeft is most of the time until the test binary gives up, or 0 if it never does.
func timeLeft(t testing.TB) time.Duration {
	if t, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := t.Deadline(); ok {
			left := time.Until(deadline)
			return max(left-min(left/5, 10*time.Second), 1)
		}
	}
	return 0
}
