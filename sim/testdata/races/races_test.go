// Each test has a bug at its marked lines, unless FIXED is set. They are for Go's race detector.
package races

import (
	"os"
	"testing"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

var fixed = os.Getenv("FIXED") != ""

// both has rank 0 run the first function and rank 1 the second.
func both(world *sim.Comm, first, second func()) { []func(){first, second}[world.Rank()]() }

// early runs use before complete, unless the bug is fixed.
func early(use, complete func()) {
	if fixed {
		use, complete = complete, use
	}
	use()
	complete()
}

func run(t *testing.T, body func(t *simtest.T, world *sim.Comm)) { simtest.Run(t, 2, body) }

func TestLoadInTheEpochOfAPut(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		win.Fence()
		win.Put([]int{1}, 1-world.Rank(), 0)
		early(func() { t.Log(win.Local()[0]) }, func() { win.Fence() }) // <- TestLoadInTheEpochOfAPut
	})
}

func TestStoreInTheEpochOfAnAccumulate(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		win.Fence()
		both(world, func() { win.Accumulate([]int{1}, 1, 0, sim.Sum); win.Fence() }, func() {
			early(func() { win.Local()[0] = 2 }, func() { win.Fence() }) // <- TestStoreInTheEpochOfAnAccumulate
		})
	})
}

func TestBarrierWithoutAFlush(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		win := window.Allocate[int](world, 2)
		win.LockAll()
		win.Put([]int{1, 2}, 1-world.Rank(), 0) // <- TestBarrierWithoutAFlush
		if win.FlushLocalAll(); fixed {
			win.FlushAll()
		}
		world.Barrier()
		win.Sync()
		t.Log(win.Local()[0]) // <- TestBarrierWithoutAFlush
		win.UnlockAll()
	})
}

func TestFlagBeforeTheFlush(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		win, other := window.Allocate[int](world, 3), 1-world.Rank()
		win.LockAll()
		win.Put([]int{1, 2}, other, 1) // <- TestFlagBeforeTheFlush
		if fixed {
			win.Flush(other)
		}
		win.Put([]int{1}, other, 0)
		for win.Local()[0] == 0 {
			win.Sync()
		}
		t.Log(win.Local()[1]) // <- TestFlagBeforeTheFlush
		world.Barrier()
		win.UnlockAll()
	})
}

func TestPutsToOneWord(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		win.LockAll()
		if fixed {
			win.Accumulate([]int{1}, 0, 0, sim.Replace)
		} else {
			win.Put([]int{1}, 0, 0) // <- TestPutsToOneWord
		}
		world.Barrier()
		win.UnlockAll()
	})
}

func TestStoresToASharedPart(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		part := window.AllocateShared[int](world, 1).Shared(0)
		both(world, func() { part[0] = 1; world.Barrier() }, func() {
			early(func() { part[0] = 2 }, world.Barrier) // <- TestStoresToASharedPart
		})
	})
}

func TestOriginOfAPutChanged(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		win, data := window.Allocate[int](world, 1), []int{1}
		win.LockAll()
		win.Put(data, 1-world.Rank(), 0)                              // <- TestOriginOfAPutChanged
		early(func() { data[0] = 2 }, func() { win.FlushLocalAll() }) // <- TestOriginOfAPutChanged
		win.UnlockAll()
	})
}

func TestResultOfAGetRead(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		win, result := window.Allocate[int](world, 1), []int{1}
		win.LockAll()
		got := win.Rget(result, 1-world.Rank(), 0)                // <- TestResultOfAGetRead
		early(func() { t.Log(result[0]) }, func() { got.Wait() }) // <- TestResultOfAGetRead
		win.UnlockAll()
	})
}

func TestSendBufferChanged(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		data := []int{1}
		sent := sim.Isend(world, data, 1-world.Rank(), 0) // <- TestSendBufferChanged
		sim.Recv(world, []int{0}, 1-world.Rank(), 0)
		early(func() { data[0] = 2 }, func() { sent.Wait() }) // <- TestSendBufferChanged
	})
}

func TestReceiveBufferRead(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		buffer := []int{0}
		received := sim.Irecv(world, buffer, 1-world.Rank(), 0)
		sim.Ssend(world, []int{1}, 1-world.Rank(), 0)
		world.Barrier()
		early(func() { t.Log(buffer[0]) }, func() { received.Wait() }) // <- TestReceiveBufferRead
	})
}

func TestResultOfACollectiveRead(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		for _, count := range []int{1, 100_000} {
			data, sums := make([]int, count), make([]int, count)
			summed := sim.Iallreduce(world, data, sums, sim.Sum)       // <- TestResultOfACollectiveRead
			early(func() { t.Log(sums[0]) }, func() { summed.Wait() }) // <- TestResultOfACollectiveRead
			for _, q := range []*sim.Request{sim.Iallreduce(world, sums, sums, sim.Sum), sim.Ibcast(world, data, 0), sim.Ialltoall(world, make([]int, 2*count), make([]int, 2*count))} {
				for done := false; !done; {
					_, done = q.Test()
				}
			}
		}
	})
}

func TestFlagWithoutAFence(t *testing.T) {
	run(t, func(t *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		data, flag := pe.Alloc[int](p, 4), pe.New[int](p)
		for range 100 {
			pe.Put(p, data, []int{1, 2, 3, 4}, 1-p.Me()) // <- TestFlagWithoutAFence
			if fixed {
				p.Fence()
			}
			pe.PutValue(p, flag, 1, 1-p.Me())
			pe.Wait(p, flag, pe.Equal, 1)
			data[3], *flag = 0, 0 // <- TestFlagWithoutAFence
			p.Barrier()
		}
	})
}

func TestSymmetricStoreBesideAGet(t *testing.T) {
	run(t, func(_ *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		cell := pe.New[int](p)
		both(world, func() { pe.GetValue(p, cell, 1); p.Barrier() }, func() {
			early(func() { *cell = 1 }, p.Barrier) // <- TestSymmetricStoreBesideAGet
		})
	})
}
