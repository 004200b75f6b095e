//go:build mpi

package simtest

import (
	"cmp"
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/libmpi"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// Processes that each let only some of the parallel tests run might have none in common.
func init() {
	if testing.Testing() {
		testing.Init()
		_ = flag.Set("test.parallel", "1000000")
	}
}

func (s *session) start(settings *goface.Settings, body goface.Body) *job.Failure {
	s.parent.Helper()
	here, config := nextAnchor(s.parent, s.iterations), &settings.Config
	wanted, spawned := os.LookupEnv(goface.TestVariable)
	if spawned {
		if arrived, failure := s.arrives(here, wanted); !arrived {
			return failure
		}
	}
	_, size, err := libmpi.Position()
	switch err = cmp.Or(err, config.Validate()); {
	case err != nil:
		return launch.CannotStart(err)
	case spawned:
		config.Size = size
	case config.Size > size:
		s.report(event{Skip: true, Log: fmt.Sprintf("the test needs %d ranks, and the launcher has started %d\n", config.Size, size)})
		return nil
	case config.Nodes > 1 || config.Separate:
		s.report(event{Skip: true, Log: "only the simulator has pretend nodes and a choice of memory model\n"})
		return nil
	}
	command, err := s.command(here)
	if err == nil {
		err = takeTurn(s.parent.Name())
		defer endTurn()
	}
	if err != nil {
		return launch.CannotStart(err)
	}
	settings.Timeout, s.holding = cmp.Or(settings.Timeout, timeLeft(s.parent)), true
	failure := s.inEveryProcess(settings, body, job.Command{Program: command.Path, Args: command.Args[1:], Env: command.Env})
	if spawned && failure == nil {
		_, _ = stderr.Write(s.held)
		os.Exit(int(count(s.failed)))
	}
	s.close()
	return failure
}

// inEveryProcess runs the job, and gives all processes one outcome, so that their tests go on alike.
func (s *session) inEveryProcess(settings *goface.Settings, body goface.Body, spawn job.Command) *job.Failure {
	all := make([]int64, 4)
	failure := goface.OnLibrary(settings, body, goface.Part{
		Ranks: settings.Config.Size, Spawn: spawn,
		Outcome: func() []int64 {
			return append(all[:0], count(s.failed), count(s.stopped), count(s.skipped), int64(s.elapsed))
		},
		Log: func() []byte { return append([]byte("--- FAIL: "+s.parent.Name()+"\n"), s.swap(outcome{}).held...) },
	})
	s.report(event{Fail: all[0] > 0, Stop: all[1] > 0, Skip: all[2] > 0, Elapsed: time.Duration(all[3])})
	return failure
}

func count(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// The jobs of parallel tests take turns, in the order in which the first process comes to them.
var (
	turn     = sync.NewCond(new(sync.Mutex))
	nextTest int64 // the hash of its name, or 0 until that is known
)

func takeTurn(test string) error {
	hash := fnv.New64()
	_, _ = hash.Write([]byte(test))
	own := int64(hash.Sum64() | 1)
	for turn.L.Lock(); nextTest != own; {
		if nextTest != 0 {
			turn.Wait()
			continue
		}
		choice := []int64{math.MinInt64}
		if rank, _, _ := libmpi.Position(); rank == 0 {
			choice[0] = own
		}
		if err := libmpi.Greatest(choice); err != nil {
			return err
		}
		nextTest = choice[0]
		turn.Broadcast()
	}
	return nil
}

func endTurn() {
	nextTest = 0
	turn.Broadcast()
	turn.L.Unlock()
}

func mayFail(t testing.TB) {
	t.Helper()
	t.Skip("a job that fails on a real library ends every process")
}

// calibrate lengthens a benchmark until it takes its time, for which package testing would choose other numbers in each process.
func calibrate(b *testing.B, run func(iterations int) time.Duration) time.Duration {
	wanted, _ := time.ParseDuration(flag.Lookup("test.benchtime").Value.String()) // 0 for a number of iterations
	elapsed := run(b.N)
	for elapsed > 0 && elapsed < wanted {
		b.N = int(float64(b.N)*min(1.2*float64(wanted)/float64(elapsed), 100)) + 1 //nolint:staticcheck // package testing reports the number that was run
		elapsed = run(b.N)
	}
	return elapsed
}
