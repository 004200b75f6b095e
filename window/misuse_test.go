//go:build !mpi

package window_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

type ints = *window.Window[int]

// Each of these runs in two ranks on two nodes, with a window "halo" of two elements.
var misuses = []struct {
	name, text string
	body       func(world *sim.Comm, win ints)
}{
	{"no epoch", `simrun: misuse: window "halo" is accessed outside any epoch`, func(_ *sim.Comm, win ints) {
		win.Put([]int{1}, 0, 0) // <- here
	}},
	{"beyond the end", `are beyond window "halo"`, func(_ *sim.Comm, win ints) {
		win.Fence()
		win.Get(make([]int, 2), 0, 1) // <- here
	}},
	{"beyond the end, after a good put", `are beyond window "halo"`, func(world *sim.Comm, win ints) {
		win.LockAll()
		win.Put([]int{1}, 0, world.Rank())
		win.Put([]int{1}, 0, 2) // <- here
	}},
	{"after the epoch of a good put", "outside any epoch", func(_ *sim.Comm, win ints) {
		win.Lock(0)
		win.Put([]int{1}, 0, 0)
		win.Unlock(0)
		win.Put([]int{1}, 0, 0) // <- here
	}},
	{"flush between fences", "is not locked", func(world *sim.Comm, win ints) {
		win.Fence()
		win.Put([]int{1}, 0, world.Rank())
		win.Flush(0) // <- here
	}},
	{"accumulate that only reads", "only for calls that fetch", func(_ *sim.Comm, win ints) {
		win.LockAll()
		win.FetchAndOp(0, 0, 0, sim.NoOp)
		win.Accumulate([]int{1}, 0, 0, sim.NoOp) // <- here
	}},
	{"second use of a method value", "simrun: deadlock:", func(world *sim.Comm, win ints) {
		lock := []func(int, ...window.Assert){win.Lock}[world.Size()-2]
		lock(world.Rank())
		world.Barrier()
		lock(1 - world.Rank()) // <- here
	}},
	{"negative offset", "is -1", func(_ *sim.Comm, win ints) {
		win.Fence()
		win.FetchAndOp(1, 0, -1, sim.Sum) // <- here
	}},
	{"user operation", "only a predefined operation", func(_ *sim.Comm, win ints) {
		win.Fence()
		win.Accumulate([]int{1}, 0, 0, sim.OpFunc(func(a, _ int) int { return a })) // <- here
	}},
	{"unlock without lock", "has not locked it", func(_ *sim.Comm, win ints) {
		win.Unlock(0) // <- here
	}},
	{"post to a stranger", "[2] are not distinct ranks", func(_ *sim.Comm, win ints) {
		win.Post([]int{2}) // <- here
	}},
	{"free in an epoch", "cannot be freed while", func(_ *sim.Comm, win ints) {
		win.LockAll()
		win.Free() // <- here
	}},
	{"freed", "the window was freed", func(_ *sim.Comm, win ints) {
		win.Free()
		window.NewKey[int](nil).Get(win) // <- here
	}},
	{"detached", "has not attached", func(world *sim.Comm, _ ints) {
		win, memory := window.CreateDynamic[int](world), []int{0}
		at := win.Attach(memory)
		win.Detach(memory)
		win.LockAll()
		win.Put([]int{1}, world.Rank(), at) // <- here
	}},
	{"shared across nodes", "on different nodes", func(world *sim.Comm, _ ints) {
		window.AllocateShared[int](world, 1) // <- here
	}},
	{"pointers", "*int holds a pointer", func(world *sim.Comm, _ ints) {
		window.Allocate[*int](world, 1) // <- here
	}},
	{"no memory", "simrun: error: there is no memory", func(world *sim.Comm, _ ints) {
		window.Allocate[int](world, 1<<50) // <- here
	}},
	{"crossed locks", "simrun: deadlock: 2 ranks wait for each other", func(world *sim.Comm, win ints) {
		win.Lock(world.Rank())
		world.Barrier()
		win.Lock(1 - world.Rank()) // <- here
	}},
	{"panic past a deferred free", "rank 1 panicked: boom", func(world *sim.Comm, win ints) {
		defer win.Free()
		if world.Rank() == 1 {
			panic("boom") // <- here
		}
		win.Fence()
	}},
}

func TestMisuseNamesItsLine(t *testing.T) {
	t.Parallel()
	for _, c := range misuses {
		for mode, options := range modes {
			t.Run(c.name+" in "+mode, func(t *testing.T) {
				t.Parallel()
				err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
					c.body(world, window.Allocate[int](world, 2, window.Named("halo")))
				}, append(options, sim.Nodes(2))...)
				testkit.RequireReport(t, err, c.text)
			})
		}
	}
}

func TestTheRaceCheckerSeesTwoPuts(t *testing.T) {
	t.Parallel()
	for mode, options := range modes {
		t.Run(mode, func(t *testing.T) {
			err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
				win := window.Allocate[int](world, 2)
				win.Fence()
				win.Put([]int{1}, 0, 1-world.Rank())
				win.Put([]int{1}, 0, world.Rank()) // <- here
				win.Fence()
			}, append(options, sim.Race())...)
			testkit.RequireReport(t, err, "simrun: race:")
		})
	}
}

func TestARankThatSpinsOnAnAtomicStopsWithItsJob(t *testing.T) {
	t.Parallel()
	stopped := make(chan struct{})
	err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		win.LockAll()
		if world.Rank() == 0 {
			for win.FetchAndOp(0, 0, 0, sim.NoOp) < 1000 {
			}
			world.Abort(1) // <- here
		}
		defer close(stopped)
		for {
			win.FetchAndOp(1, 0, 0, sim.Sum)
		}
	})
	testkit.RequireReport(t, err, "aborted")
	<-stopped
}
