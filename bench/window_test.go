package bench

import (
	"fmt"
	"testing"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/topology"
	"github.com/simrun-hpc/simrun/window"
)

type body = func(b *simtest.B, world *sim.Comm)

// inBothModes names its sub-benchmarks in the key=value form that benchstat can sort by.
func inBothModes(b *testing.B, ranks int, run body) {
	b.Run("mode=goroutine", func(b *testing.B) { simtest.Benchmark(b, ranks, run) })
	b.Run("mode=process", func(b *testing.B) { simtest.Benchmark(b, ranks, run, simtest.Processes()) })
}

func by(b *testing.B, name string, values []int, run func(b *testing.B, value int)) {
	for _, value := range values {
		b.Run(fmt.Sprintf("%s=%d", name, value), func(b *testing.B) { run(b, value) })
	}
}

// byRanks has every rank run the loop, so past the number of cores a local call's time includes the others' turns.
func byRanks(b *testing.B, run body) {
	by(b, "ranks", []int{1, 2, 8, 64}, func(b *testing.B, ranks int) { inBothModes(b, ranks, run) })
}

func byKeys(b *testing.B, run func(b *simtest.B, world *sim.Comm, keys int)) {
	by(b, "keys", []int{1, 100, 10_000}, func(b *testing.B, keys int) {
		inBothModes(b, 2, func(b *simtest.B, world *sim.Comm) { run(b, world, keys) })
	})
}

// withKeys gives a window that many attributes, and returns the key of the first.
func withKeys(win window.Any, count int) *window.Key[int] {
	first := window.NewKey[int](nil)
	first.Set(win, 1)
	for range count - 1 {
		window.NewKey[int](nil).Set(win, 0)
	}
	return first
}

func getAttribute(b *simtest.B, win window.Any, key *window.Key[int]) {
	for b.Loop() {
		if value, _ := key.Get(win); value != 1 {
			b.Fatalf("got %d", value)
		}
	}
}

func BenchmarkGetAttr(b *testing.B) {
	byKeys(b, func(b *simtest.B, world *sim.Comm, keys int) {
		win := window.Allocate[int](world, 1)
		getAttribute(b, win, withKeys(win, keys))
	})
	by(b, "windows", []int{1, 10_000}, func(b *testing.B, windows int) {
		inBothModes(b, 1, func(b *simtest.B, world *sim.Comm) {
			win := window.Allocate[int](world, 1)
			key := withKeys(win, 1)
			for range windows - 1 {
				key.Set(window.Allocate[int](world, 1), 0)
			}
			getAttribute(b, win, key)
		})
	})
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		getAttribute(b, win, withKeys(win, 1))
	})
}

func BenchmarkSetGetAttr(b *testing.B) {
	byKeys(b, func(b *simtest.B, world *sim.Comm, keys int) {
		win := window.Allocate[int](world, 1)
		key := withKeys(win, keys)
		for i := 0; b.Loop(); i++ {
			key.Set(win, i)
			if value, _ := key.Get(win); value != i {
				b.Fatalf("got %d, want %d", value, i)
			}
		}
	})
}

const orderingKey = "accumulate_ordering"

func BenchmarkInfoSetGet(b *testing.B) {
	by(b, "keys", []int{1, 100, 10_000}, func(b *testing.B, keys int) {
		hints := info.New()
		for i := range keys - 1 {
			_ = hints.Set(fmt.Sprint("key", i), "value")
		}
		for i := 0; b.Loop(); i++ {
			want := [...]string{"rar", "waw"}[i%2]
			err := hints.Set(orderingKey, want)
			if got, _ := hints.Get(orderingKey); got != want {
				b.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func BenchmarkWinSetInfo(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		win, hints := window.Allocate[int](world, 1), info.New()
		_ = hints.Set(orderingKey, "rar")
		for b.Loop() {
			win.SetHints(hints)
		}
		if got, _ := win.Hints().Get(orderingKey); got != "rar" {
			b.Fatalf("got %q", got)
		}
	})
}

func BenchmarkWinGetInfo(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		win := window.Allocate[int](world, 1)
		for b.Loop() {
			if win.Hints().Len() == 0 {
				b.Fatal("no hints")
			}
		}
	})
}

func BenchmarkTopoTest(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		shape, _ := topology.NewCart([]int{world.Size()}, []bool{true})
		ring := world.WithTopology(shape)
		for b.Loop() {
			if topology.KindOf(ring.Topology()) != topology.KindCart {
				b.Fatal("not a grid")
			}
		}
	})
}

func BenchmarkWinAllocateFree(b *testing.B) {
	byRanks(b, func(b *simtest.B, world *sim.Comm) {
		for b.Loop() {
			window.Allocate[byte](world, 4096).Free()
		}
	})
}
