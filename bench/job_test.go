package bench

import (
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// BenchmarkJob is the start and end of a test's job of 8 ranks.
func BenchmarkJob(b *testing.B) {
	nothing := func(*simtest.T, *sim.Comm) {}
	b.Run("mode=goroutine", func(b *testing.B) {
		for b.Loop() {
			simtest.Run(b, 8, nothing)
		}
	})
	b.Run("mode=process", func(b *testing.B) {
		for b.Loop() {
			simtest.Run(b, 8, nothing, simtest.Processes())
		}
	})
}

func ring(t *simtest.T, world *sim.Comm) {
	rank, size := world.Rank(), world.Size()
	win := window.Allocate[int](world, 1)
	win.Fence()
	win.Put([]int{rank}, (rank+1)%size, 0)
	win.Fence()
	if got, want := win.Local()[0], (rank+size-1)%size; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
	win.Free()
}

// BenchmarkRing is a whole job of goroutines, like examples/ring.
func BenchmarkRing(b *testing.B) {
	by(b, "ranks", []int{4, 10_000, 100_000}, func(b *testing.B, ranks int) {
		for b.Loop() {
			simtest.Run(b, ranks, ring)
		}
	})
}

func BenchmarkBarrier(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		for b.Loop() {
			world.Barrier()
		}
	})
}
