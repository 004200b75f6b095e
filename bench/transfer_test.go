package bench

import (
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// oneSided has rank 0 run loop on a locked window of rank 1, which only waits.
func oneSided(b *testing.B, count int, loop func(b *simtest.B, win *window.Window[int64])) {
	inBothModes(b, 2, func(b *simtest.B, world *sim.Comm) {
		win := window.Allocate[int64](world, count)
		if world.Rank() == 1 {
			b.Loop() // for its barrier
			return
		}
		win.Lock(1)
		loop(b, win)
		win.Unlock(1)
	})
}

func BenchmarkPutFlush(b *testing.B) {
	by(b, "bytes", []int{8, 1 << 20}, func(b *testing.B, bytes int) {
		oneSided(b, bytes/8, func(b *simtest.B, win *window.Window[int64]) {
			data := make([]int64, bytes/8)
			for b.Loop() {
				win.Put(data, 1, 0)
				win.Flush(1)
			}
		})
	})
}

func BenchmarkGetFlush(b *testing.B) {
	oneSided(b, 1, func(b *simtest.B, win *window.Window[int64]) {
		result := make([]int64, 1)
		for b.Loop() {
			win.Get(result, 1, 0)
			win.Flush(1)
		}
	})
}

func BenchmarkFetchAddFlush(b *testing.B) {
	oneSided(b, 1, func(b *simtest.B, win *window.Window[int64]) {
		for want := int64(0); b.Loop(); want++ {
			if got := win.FetchAndOp(1, 1, 0, sim.Sum); got != want {
				b.Fatalf("got %d, want %d", got, want)
			}
			win.Flush(1)
		}
	})
}

func BenchmarkPingPong(b *testing.B) {
	inBothModes(b, 2, func(b *simtest.B, world *sim.Comm) {
		ball := make([]int64, 1)
		for b.Loop() {
			if world.Rank() == 0 {
				sim.Send(world, ball, 1, 0)
				sim.Recv(world, ball, 1, 0)
			} else {
				sim.Recv(world, ball, 0, 0)
				sim.Send(world, ball, 0, 0)
			}
		}
	})
}
