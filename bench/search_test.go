package bench

import (
	"io"
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// BenchmarkExploreAll proves a test in which rank 0 takes five messages in any of their 120 orders.
func BenchmarkExploreAll(b *testing.B) {
	const ranks, orders = 6, 120
	for b.Loop() {
		seen := map[int]bool{}
		simtest.Run(quiet{b}, ranks, func(_ *simtest.T, world *sim.Comm) {
			if world.Rank() > 0 {
				sim.Send(world, []int{0}, 0, 0)
				return
			}
			order := 0
			for range ranks - 1 {
				order = 10*order + sim.Recv(world, []int{0}, sim.AnySource, 0).Source
			}
			seen[order] = true
		}, simtest.ExploreAll())
		if len(seen) != orders {
			b.Fatalf("saw %d orders of %d", len(seen), orders)
		}
	}
	b.ReportMetric(float64(b.N*orders)/b.Elapsed().Seconds(), "schedules/s")
}

// quiet drops the line that each search logs.
type quiet struct{ testing.TB }

func (quiet) Output() io.Writer { return io.Discard }
