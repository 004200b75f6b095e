//go:build !mpi

package sim_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// lastRank has the others wait, so that they need freeing.
func lastRank(act func(world *sim.Comm)) func(*sim.Comm) {
	return func(world *sim.Comm) {
		if world.Rank() == world.Size()-1 {
			act(world)
		}
		world.Barrier()
	}
}

var failures = []struct {
	name   string
	status int
	text   string
	body   func(world *sim.Comm)
}{
	{"panic", 1, "simrun: error: rank 2 panicked: boom", lastRank(func(*sim.Comm) {
		panic("boom") // <- here
	})},
	{"panic in a further goroutine", 1, "rank 2 panicked: boom", lastRank(func(world *sim.Comm) {
		world.Go(func() { panic("boom") })() // <- here
	})},
	{"panic in an operation", 1, "panicked: boom", func(world *sim.Comm) {
		sim.AllreduceValue(world, 1, sim.OpFunc(func(_, _ int) int { panic("boom") })) // <- here
	}},
	{"panic past a deferred collective", 1, "rank 2 panicked: boom", func(world *sim.Comm) {
		defer world.Dup().Disconnect()
		lastRank(func(*sim.Comm) { panic("boom") })(world) // <- here
	}},
	{"goexit", 1, "rank 2 stopped without returning", lastRank(func(*sim.Comm) {
		runtime.Goexit() // <- here
	})},
	{"abort", 3, "rank 2 aborted the job with code 259", lastRank(func(world *sim.Comm) {
		world.Abort(259) // <- here
	})},
	{"deadlock", 66, "simrun: deadlock: 3 ranks wait for each other", func(world *sim.Comm) {
		sim.Ssend(world, []int{1}, (world.Rank()+1)%3, 0) // <- here
	}},
	{"deadlock among goroutines", 66, "simrun: deadlock:", lastRank(func(world *sim.Comm) {
		world.Go(func() { sim.Recv(world, []int{0}, 0, 0) })() // <- here
	})},
	{"early return", 66, "simrun: misuse: ranks enter different collectives", func(world *sim.Comm) {
		if world.Rank() > 0 {
			world.Barrier() // <- here
		}
	}},
	{"no such rank", 66, "the destination is 3", lastRank(func(world *sim.Comm) {
		sim.Send(world, []int{1}, 3, 0) // <- here
	})},
	{"pointers", 66, "the element type struct { Name string } holds a pointer", lastRank(func(world *sim.Comm) {
		sim.Send(world, []struct{ Name string }{}, 0, 0) // <- here
	})},
	{"short buffer", 66, "simrun: misuse:", lastRank(func(world *sim.Comm) {
		sim.Sendrecv(world, []int{1, 2}, 2, []int{0}, 2, 0) // <- here
	})},
	{"uneven blocks", 66, "recv has 4 elements, which do not divide among 3 ranks", func(world *sim.Comm) {
		sim.Allgather(world, []int{1}, make([]int, 4)) // <- here
	}},
	{"missing parts", 66, "recv has 0 parts", func(world *sim.Comm) {
		sim.Allgatherv(world, []int{1}, nil) // <- here
	}},
	{"different lengths", 66, "ranks disagree on the size", func(world *sim.Comm) {
		sim.Bcast(world, make([]int, world.Rank()), 1) // <- here
	}},
	{"short reduce-scatter", 66, "ranks disagree on the size", func(world *sim.Comm) {
		data := []int{1}
		sim.ReduceScatter(world, data, data, sim.Sum) // <- here
	}},
	{"operation of another type", 66, "combines values of type int8", func(world *sim.Comm) {
		sim.AllreduceValue(world, 1, sim.OpFunc(func(a, _ int8) int8 { return a })) // <- here
	}},
	{"freed communicator", 66, "the communicator was freed", func(world *sim.Comm) {
		dup := world.Dup()
		dup.Free()
		dup.Barrier() // <- here
	}},
	{"freeing the world", 66, "the world cannot be freed", func(world *sim.Comm) {
		world.Free() // <- here
	}},
}

func TestFailuresNameTheirLine(t *testing.T) {
	t.Parallel()
	for _, c := range failures {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			eachMode(t, func(t *testing.T, mode ...sim.Option) {
				err := simtest.Try(t, 3, func(_ *simtest.T, world *sim.Comm) { c.body(world) }, mode...)
				testkit.RequireReport(t, err, c.text)
				if failure, _ := errors.AsType[*sim.Error](err); failure.Status != c.status {
					t.Errorf("status %d, want %d", failure.Status, c.status)
				}
			})
		})
	}
}

func TestTimeoutSaysWhereRanksWait(t *testing.T) {
	t.Parallel()
	release, waiting := make(chan struct{}), make(chan struct{})
	defer close(release)
	err := sim.Run(func(world *sim.Comm) {
		if world.Rank() == 0 {
			<-release // the job must end without this rank, which then finds it over
		} else {
			defer close(waiting)
		}
		world.Barrier() // <- here
	}, sim.Ranks(2), sim.Timeout(500*time.Millisecond))
	<-waiting
	testkit.RequireReport(t, err, "simrun: timeout:")
}

func TestASleepingRankIsNoDeadlock(t *testing.T) {
	inBothModes(t, 2, func(_ *simtest.T, world *sim.Comm) {
		if world.Rank() == 0 {
			world.Go(func() {
				time.Sleep(300 * time.Millisecond)
				sim.Send(world, []int{5}, 0, 0)
			})
			got, _ := sim.RecvNew[int](world, 0, 0)
			expect("message", got, []int{5})
		}
	})
}

func TestJobsThatCannotStart(t *testing.T) {
	for text, option := range map[string]sim.Option{
		"at least 1 rank": sim.Ranks(0), "the limit is 1048576": sim.Ranks(1<<20 + 1),
		"over 2 nodes": sim.Nodes(2), "is for tests": simtest.Processes(), "not a kind": sim.Allow("all"),
	} {
		err := sim.Run(func(*sim.Comm) { t.Error("the job ran") }, option)
		if failure, ok := errors.AsType[*sim.Error](err); !ok || failure.Status != 2 || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q, got %v", text, err)
		}
	}
}

func TestACallAfterTheJobPanics(t *testing.T) {
	for _, fails := range []bool{false, true} {
		var kept *sim.Comm
		_ = sim.Run(func(world *sim.Comm) {
			if kept = world; fails {
				world.Abort(1)
			}
		})
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "after its job had ended") {
					t.Errorf("got %v", err)
				}
			}()
			kept.Barrier()
		}()
	}
}
