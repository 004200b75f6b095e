//go:build !mpi

package pe_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func onDevice[T any](t testing.TB, g *pe.GPU, count int) pe.DeviceSlice[T] {
	memory, err := pe.DeviceAlloc[T](g, count)
	if err != nil {
		t.Fatal(err)
	}
	return memory
}

func onGPUs(t *testing.T, pes int, body func(t *simtest.T, p *pe.PE, s *pe.Stream)) {
	for mode, options := range map[string][]sim.Option{
		"goroutines": nil, "processes": {simtest.Processes()}, "schedules": {simtest.Explore(5)},
	} {
		t.Run(mode, func(t *testing.T) {
			simtest.Run(testkit.Silent(t), pes, func(t *simtest.T, world *sim.Comm) {
				p := pe.Start(world)
				body(t, p, p.GPU().NewStream())
			}, options...)
		})
	}
}

func TestBlocksReduceAndWaitForOtherPEs(t *testing.T) {
	const blocks, threads = 5, 32
	onGPUs(t, 3, func(t *simtest.T, p *pe.PE, s *pe.Stream) {
		inbox, arrived, count := pe.Alloc[int](p, blocks), pe.Alloc[uint64](p, blocks), pe.New[int](p)
		result := onDevice[int](t, p.GPU(), blocks)
		s.Launch(pe.Dim{X: blocks}, pe.Dim{X: threads}, func(k *pe.Thread) {
			i, block, partial := k.Index().X, k.Block().X, pe.BlockShared[int](k, threads)
			partial[i] = 1000*p.Me() + block
			for half := threads / 2; half > 0; half /= 2 {
				k.Barrier()
				if i < half {
					partial[i] += partial[i+half]
				}
			}
			pe.Add(k, count, 1, 0)
			if mirror := blocks - 1 - block; i == 0 {
				pe.PutSignal(k, inbox[mirror:], partial[:1], pe.Signal{Word: &arrived[mirror], Value: 1}, (p.Me()+1)%3)
				for block%2 == 0 && !pe.Test(k, &arrived[block], pe.Equal, 1) {
					k.Quiet()
				}
				pe.Wait(k, &arrived[block], pe.Equal, 1)
				result.In(k)[block] = inbox[block]
			}
			k.Barrier()
		})
		got := make([]int, blocks)
		pe.CopyToHost(s, got, result)
		s.Synchronize()
		for block, sum := range got {
			if want := threads * (1000*((p.Me()+2)%3) + blocks - 1 - block); sum != want {
				t.Errorf("block %d got %d, want %d", block, sum, want)
			}
		}
		p.Barrier()
		if total := pe.Load(p, count, 0); total != 3*blocks*threads {
			t.Errorf("%d threads counted themselves", total)
		}
	})
}

func TestStreamsKeepTheirOrderAndEventsJoinThem(t *testing.T) {
	onGPUs(t, 1, func(t *simtest.T, p *pe.PE, first *pe.Stream) {
		g := p.GPU()
		second, digits := g.NewStream(), onDevice[int](t, g, 2)
		var released atomic.Bool
		appendDigit := func(s *pe.Stream, digit int) {
			s.Launch(pe.Dim{X: 1}, pe.Dim{X: 1}, func(k *pe.Thread) {
				k.Until(released.Load)
				digits.In(k)[0] = 10*digits.In(k)[0] + digit
			})
		}
		start, got := first.Record(), make([]int, 2)
		pe.CopyToDevice(first, digits, []int{1})
		appendDigit(first, 2)
		pe.CopyOnDevice(first, digits.Slice(1, 2), digits.Slice(0, 1))
		copied := first.Record()
		second.Await(copied)
		appendDigit(second, 3)
		pe.CopyToHost(second, got, digits)
		if copied.Done() || !start.Done() {
			t.Error("only the first event should be done")
		}
		released.Store(true)
		if copied.Since(start) < 0 {
			t.Error("time runs backwards")
		}
		digits.Free()
		if !slices.Equal(got, []int{123, 12}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestDeviceMemoryRunsOut(t *testing.T) {
	simtest.Run(testkit.Silent(t), 1, func(t *simtest.T, world *sim.Comm) {
		if _, err := pe.DeviceAlloc[int64](pe.Start(world).GPU(), 1<<31+1); err == nil || !strings.Contains(err.Error(), "out of memory") {
			t.Errorf("got %v", err)
		}
	})
}

// Every thread runs once, and a barrier over the grid holds whenever the grid fits.
func TestAnyShapeMeetsIfItFits(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		side := rapid.IntRange(1, 3)
		dim := rapid.Custom(func(rt *rapid.T) pe.Dim {
			return pe.Dim{X: side.Draw(rt, "x"), Y: side.Draw(rt, "y"), Z: side.Draw(rt, "z")}
		})
		grid, block := dim.Draw(rt, "grid"), dim.Draw(rt, "block")
		blocks := grid.X * grid.Y * grid.Z
		limit := rapid.SampledFrom([]int{0, blocks, blocks + 1}).Draw(rt, "limit")
		runs := make([]int, blocks*block.X*block.Y*block.Z)
		err := sim.Run(func(world *sim.Comm) {
			g, arrived := pe.Start(world).GPU(), 0
			g.LimitResidentBlocks(limit)
			g.NewStream().Launch(grid, block, func(k *pe.Thread) {
				arrived++
				if k.Index() == (pe.Dim{}) {
					k.Until(func() bool { return arrived == len(runs) })
				}
				k.Barrier()
				if arrived == len(runs) && k.GridSize() == grid && k.BlockSize() == block {
					runs[k.Global()]++
				}
			})
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			rt.Fatalf("%v: %v", err, runs)
		}
	})
}

func TestMistakesOnTheGPUAreNamed(t *testing.T) {
	type wrong func(p *pe.PE, s *pe.Stream, memory pe.DeviceSlice[int])
	inKernel := func(body func(k *pe.Thread, memory pe.DeviceSlice[int])) wrong {
		return func(_ *pe.PE, s *pe.Stream, memory pe.DeviceSlice[int]) {
			s.Launch(pe.Dim{X: 2}, pe.Dim{X: 4}, func(k *pe.Thread) {
				k.Barrier()
				if k.Global() == 6 {
					body(k, memory)
				} else {
					pe.BlockShared[int](k, 1)
				}
			})
			s.Synchronize()
		}
	}
	const place = "PE 0 block (1,0,0) thread (2,0,0)"
	for name, c := range map[string]struct {
		wrong
		want []string
	}{
		"divergence": {inKernel(func(k *pe.Thread, _ pe.DeviceSlice[int]) { k.Barrier() }), []string{"only 1 of the 4 threads", place}},
		"not symmetric": {
			inKernel(func(k *pe.Thread, m pe.DeviceSlice[int]) { pe.PutValue(k, &m.In(k)[0], 1, 0) }), []string{"not symmetric", place},
		},
		"panic":           {inKernel(func(k *pe.Thread, m pe.DeviceSlice[int]) { m.In(k)[k.Global()]++ }), []string{"index out of range", place}},
		"unlike shared":   {inKernel(func(k *pe.Thread, _ pe.DeviceSlice[int]) { pe.BlockShared[byte](k, 1) }), []string{"different shared memory", place}},
		"too much shared": {inKernel(func(k *pe.Thread, _ pe.DeviceSlice[int]) { pe.BlockShared[int](k, 1); pe.BlockShared[int](k, 8192) }), []string{"65536 bytes"}},
		"grid does not fit": {func(p *pe.PE, s *pe.Stream, _ pe.DeviceSlice[int]) {
			arrived := pe.New[int](p)
			p.GPU().LimitResidentBlocks(2)
			s.Launch(pe.Dim{X: 3}, pe.Dim{X: 2}, func(k *pe.Thread) {
				pe.Add(k, arrived, 1, 0)
				pe.Wait(k, arrived, pe.Equal, 6)
			})
		}, []string{"simrun: deadlock", "1 of 3 blocks cannot start", "pe.Wait"}},
		"large block": {func(_ *pe.PE, s *pe.Stream, _ pe.DeviceSlice[int]) {
			s.Launch(pe.Dim{X: 1}, pe.Dim{X: 64, Y: 17}, func(*pe.Thread) {})
		}, []string{"at most 1024 threads"}},
		"long copy": {func(_ *pe.PE, s *pe.Stream, m pe.DeviceSlice[int]) { pe.CopyToDevice(s, m, make([]int, 5)) }, []string{"has 4 elements"}},
		"freed": {func(_ *pe.PE, s *pe.Stream, m pe.DeviceSlice[int]) {
			m.Free()
			pe.CopyToHost(s, make([]int, 4), m)
		}, []string{"already freed"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := simtest.Try(t, 1, func(t *simtest.T, world *sim.Comm) {
				p := pe.Start(world)
				c.wrong(p, p.GPU().NewStream(), onDevice[int](t, p.GPU(), 4))
			})
			for _, want := range append(c.want, "gpu_test.go:") {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Fatalf("want %q, got %v", want, err)
				}
			}
			t.Log(err)
		})
	}
}
