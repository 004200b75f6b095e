package bench

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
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

// BenchmarkRing is the whole command "simrun -pes N ring" with goroutine ranks, and its peak of resident memory.
func BenchmarkRing(b *testing.B) {
	program := filepath.Join(b.TempDir(), "ring")
	if built := testkit.Wait(b, exec.Command("go", "build", "-o", program, "../examples/ring")); built.Status != 0 {
		b.Fatal(built)
	}
	by(b, "ranks", []int{10_000, 100_000}, func(b *testing.B, ranks int) {
		testkit.Simrun(b)
		var peakKiB int64
		for b.Loop() {
			cmd := testkit.Command(b, "-pes", strconv.Itoa(ranks), program)
			if result := testkit.Wait(b, cmd); !result.OK() {
				b.Fatal(result)
			}
			peakKiB = max(peakKiB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
		b.ReportMetric(float64(peakKiB)/float64(ranks), "KiB/rank")
	})
}

// BenchmarkExplore is one seeded schedule of a ring of 4 ranks.
func BenchmarkExplore(b *testing.B) {
	simtest.Run(b, 4, ring, simtest.Explore(b.N))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "schedules/s")
}

func BenchmarkBarrier(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		for b.Loop() {
			world.Barrier()
		}
	})
}
