//go:build !mpi

package pe_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// idioms is correct unless it is given a step to leave out.
func idioms(t testing.TB, world *sim.Comm, without string) {
	const blocks, threads = 3, 8
	p := pe.Start(world)
	first, second := p.GPU().NewStream(), p.GPU().NewStream()
	sums, found := onDevice[int](t, p.GPU(), blocks+1), onDevice[int](t, p.GPU(), 1)
	inbox, ready, turn := pe.Alloc[int](p, threads), pe.New[int](p), 0
	first.Launch(pe.Dim{X: blocks}, pe.Dim{X: threads}, func(k *pe.Thread) {
		i, block, partial := k.Index().X, k.Block().X, pe.BlockShared[int](k, threads)
		pe.Write(k, &partial[i], i)
		pe.Write(k, &found.In(k)[0], 1)
		for half := threads / 2; half > 0; half /= 2 {
			if without != "barrier" {
				k.Barrier()
			}
			if i < half {
				pe.Write(k, &partial[i], pe.Read(k, &partial[i])+pe.Read(k, &partial[i+half]))
			}
		}
		if i == 0 {
			k.Until(func() bool { return turn == block })
			pe.Write(k, &sums.In(k)[block+1], pe.Read(k, &sums.In(k)[block])+pe.Read(k, &partial[0]))
			if without != "fence" {
				k.Fence()
			}
			turn++
		}
	})
	second.Await(first.Record())
	first.Launch(pe.Dim{X: 1}, pe.Dim{X: 1}, func(k *pe.Thread) { pe.Write(k, &sums.In(k)[blocks], sums.In(k)[blocks]+1) })
	if without != "event" {
		second.Await(first.Record())
	}
	total := make([]int, 1)
	pe.CopyToHost(second, total, sums.Slice(blocks, blocks+1))
	second.Launch(pe.Dim{X: 1}, pe.Dim{X: threads}, func(k *pe.Thread) {
		if k.Index().X == 0 {
			pe.Put(k, inbox, make([]int, threads), 1-p.Me())
			k.Fence()
			pe.Add(k, ready, 1, 1-p.Me())
			if without != "wait" {
				pe.Wait(k, ready, pe.Equal, 1)
			}
		}
		k.Barrier()
		pe.Read(k, &inbox[k.Index().X])
	})
	p.GPU().Synchronize()
	if p.Barrier(); without == "" && total[0] != blocks*threads*(threads-1)/2+1 {
		t.Errorf("the sum is %d", total[0])
	}
}

// The seed has the streams take turns, or Go's own detector would find some of these too.
func TestRacesInGoKernels(t *testing.T) {
	for without, wanted := range map[string][]string{
		"barrier": {"two threads of kernel", "BlockShared #1", "Thread.Barrier"},
		"fence":   {"block (0,0,0) thread (0,0,0)", "block (1,0,0) thread (0,0,0)", "Thread.Fence"},
		"event":   {"pe.CopyToHost reads bytes 24..31"},
		"wait":    {"two ranks read and write", "pe.Put writes"},
	} {
		t.Run(without, func(t *testing.T) {
			err := simtest.Try(t, 2, func(t *simtest.T, world *sim.Comm) { idioms(t, world, without) }, sim.Race(), sim.Seed(2))
			for _, want := range append(wanted, "simrun: race", "gpu_check_test.go:") {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Fatalf("want %q, got %v", want, err)
				}
			}
		})
	}
}

func TestIdiomsOfGoKernelsStayClean(t *testing.T) {
	for _, options := range [][]sim.Option{{}, {sim.Race()}, {sim.Race(), simtest.Explore(8)}} {
		simtest.Run(t, 2, func(t *simtest.T, world *sim.Comm) { idioms(t, world, "") }, options...)
	}
}

func TestASeedRepeatsAGoKernel(t *testing.T) {
	orders := map[string]bool{}
	for seed := range uint64(6) {
		var runs [2]string
		for i := range runs {
			simtest.Run(testkit.Silent(t), 1, func(_ *simtest.T, world *sim.Comm) {
				g := pe.Start(world).GPU()
				for stream := range 2 {
					g.NewStream().Launch(pe.Dim{X: 2}, pe.Dim{X: 3}, func(k *pe.Thread) { runs[i] += string(rune('a' + 6*stream + k.Global())) })
				}
			}, sim.Seed(seed+1))
		}
		if orders[runs[0]] = true; runs[0] != runs[1] || len(runs[0]) != 12 {
			t.Errorf("seed %d gave %q", seed+1, runs)
		}
	}
	if len(orders) < 4 {
		t.Errorf("the seeds gave only %v", orders)
	}
}

// With only barriers for order, a race is reported exactly when there is one.
func TestRacesAgreeWithTheirDefinition(t *testing.T) {
	const blocks, threads, phases, cells = 2, 3, 3, 4
	type access struct {
		block, thread, phase, cell int
		shared, writes             bool
	}
	rapid.Check(t, func(rt *rapid.T) {
		program := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) access {
			draw := func(n int) int { return rapid.IntRange(0, n-1).Draw(rt, "") }
			return access{draw(blocks), draw(threads), draw(phases), draw(cells), draw(2) == 0, draw(3) == 0}
		}), 1, 10).Draw(rt, "program")
		racy := false
		for i, a := range program {
			for _, b := range program[:i] {
				unordered := a.block != b.block && !a.shared || a.block == b.block && a.thread != b.thread && a.phase == b.phase
				racy = racy || unordered && a.cell == b.cell && a.shared == b.shared && (a.writes || b.writes)
			}
		}
		err := simtest.Try(t, 1, func(t *simtest.T, world *sim.Comm) {
			g := pe.Start(world).GPU()
			global := onDevice[int](t, g, cells)
			g.NewStream().Launch(pe.Dim{X: blocks}, pe.Dim{X: threads}, func(k *pe.Thread) {
				memory := map[bool][]int{false: global.In(k), true: pe.BlockShared[int](k, cells)}
				for phase := range phases {
					for i, a := range program {
						if a.block != k.Block().X || a.thread != k.Index().X || a.phase != phase {
							continue
						} else if a.writes {
							pe.Write(k, &memory[a.shared][a.cell], i+1)
						} else {
							pe.Read(k, &memory[a.shared][a.cell])
						}
					}
					k.Barrier()
				}
			})
		}, sim.Race(), sim.Seed(rapid.Uint64Range(1, 9).Draw(rt, "seed")))
		if (err != nil) != racy {
			rt.Fatalf("racy is %v, and the run gave %v", racy, err)
		}
	})
}
