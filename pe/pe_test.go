package pe_test

import (
	"slices"
	"testing"

	"github.com/simrun-hpc/simrun/internal/check/gorace"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// onPEs runs a test in both modes, and under hostile schedules.
func onPEs(t *testing.T, count int, body func(t *simtest.T, p *pe.PE, world *sim.Comm), options ...sim.Option) {
	t.Parallel()
	for name, way := range map[string]sim.Option{"goroutines": sim.Ranks(count), "processes": simtest.Processes(), "explored": simtest.Explore(20)} {
		if !backend.Simulated && name != "processes" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			simtest.Run(testkit.Silent(t), count, func(t *simtest.T, world *sim.Comm) { body(t, pe.Start(world), world) }, append(slices.Clip(options), way)...)
		})
	}
}

func holds[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func is[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	holds(t, what, []T{got}, want)
}

func neighbours(p *pe.PE) (left, right int) {
	return (p.Me() + p.Size() - 1) % p.Size(), (p.Me() + 1) % p.Size()
}

func TestPutsAndGets(t *testing.T) {
	type point struct {
		Tag  byte
		X, Y float64
	}
	onPEs(t, 3, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		me := p.Me()
		left, right := neighbours(p)
		cells, spot, small := pe.Alloc[int](p, 8), pe.New[point](p), pe.Alloc[int16](p, 2)

		source := []int{me, me + 10}
		pe.Put(p, cells, source, right)
		source[0] = -1 // a blocking put has let go of it
		pe.PutNB(p, cells[2:], []int{me + 20}, right)
		pe.PutStrided(p, cells[3:], []int{1, 0, 0, 2, 0, 0, 3}, 2, 3, 3, right)
		pe.PutValue(p, spot, point{7, float64(me), 2}, right)
		pe.PutValue(p, &small[0], -5, right)
		p.Barrier()
		holds(t, "cells", cells, left, left+10, left+20, 1, 0, 2, 0, 3)
		holds(t, "small", small, -5, 0)

		got := make([]int, 6)
		pe.Get(p, got[:2], cells, right)
		pe.GetNB(p, got[2:3], cells[2:], right)
		pe.GetStrided(p, got[3:], cells[3:], 1, 2, 3, right)
		p.Quiet()
		holds(t, "got", got, me, me+10, me+20, 1, 2, 3)
		is(t, "struct", pe.GetValue(p, spot, right), point{7, float64(me), 2})
		is(t, "short", pe.GetValue(p, &small[0], right), -5)
		pe.Free(p, cells)
	})
}

func TestAtomics(t *testing.T) {
	onPEs(t, 4, func(t *simtest.T, p *pe.PE, world *sim.Comm) {
		counter, bits, weight, owner := pe.New[int](p), pe.New[uint32](p), pe.New[float64](p), pe.New[int32](p)
		ticket := pe.FetchAdd(p, counter, 1, 0)
		pe.Update(p, bits, sim.BitOr, 1<<p.Me(), 1)
		pe.Add(p, weight, 0.5, 2)
		won := 0
		if pe.CompareSwap(p, owner, 0, -1, 3) == 0 {
			won = 1
		}
		p.Barrier()
		is(t, "tickets", sim.AllreduceValue(world, 1<<ticket, sim.Sum), 15)
		is(t, "winners", sim.AllreduceValue(world, won, sim.Sum), 1)
		is(t, "bits", pe.Load(p, bits, 1), 15)
		is(t, "weight", pe.Load(p, weight, 2), 2)
		p.Barrier()

		_, right := neighbours(p)
		pe.Store(p, counter, 40, right)
		p.Fence()
		is(t, "swap", pe.Swap(p, counter, 41, right), 40)
		is(t, "maximum", pe.FetchUpdate(p, counter, sim.Max, 50, right), 41)
		var old int
		pe.FetchUpdateNB(p, &old, counter, sim.Sum, 1, right)
		p.Barrier()
		holds(t, "old and new", []int{old, *counter}, 50, 51)
	})
}

func TestSignalsAndFencesOrderData(t *testing.T) {
	onPEs(t, 3, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		left, right := neighbours(p)
		data, signal, flag := pe.Alloc[int](p, 3), pe.New[uint64](p), pe.New[int32](p)
		pe.PutSignal(p, data, []int{p.Me()}, pe.Signal{Word: signal, Value: 2, Add: true}, right)
		pe.PutSignalNB(p, data[1:], []int{7}, pe.Signal{Word: signal, Value: 3, Add: true}, right)
		is(t, "signal", pe.Wait(p, signal, pe.Greater, 4), 5)
		holds(t, "signalled", data[:2], left, 7)

		pe.PutValue(p, &data[2], 9, right)
		p.Fence()
		pe.Store(p, flag, -1, right)
		for !pe.Test(p, flag, pe.Less, 0) {
		}
		is(t, "fenced", data[2], 9)
	})
}

func TestWaitsOnSeveralElements(t *testing.T) {
	onPEs(t, 3, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		flags := pe.Alloc[int](p, 4)
		is(t, "none yet", pe.TestAny(p, flags, pe.NotEqual, 0), -1)
		p.Barrier()
		for target := range p.Size() {
			pe.Store(p, &flags[p.Me()], p.Me()+1, target)
		}
		is(t, "any", pe.WaitAny(p, flags, pe.Equal, 2), 1)
		pe.WaitAll(p, flags[:3], pe.GreaterOrEqual, 1)
		holds(t, "some", pe.WaitSome(p, flags, pe.Greater, 1), 1, 2)
		holds(t, "some tested", pe.TestSome(p, flags, pe.LessOrEqual, 1), 0, 3)
		is(t, "all", pe.TestAll(p, flags, pe.Greater, 0), false)
		is(t, "empty", pe.WaitAny(p, flags[:0], pe.Equal, 1), -1)
		turns := []int{pe.TestAny(p, flags, pe.Greater, 0), pe.TestAny(p, flags, pe.Greater, 0), pe.TestAny(p, flags, pe.Greater, 0)}
		holds(t, "each gets its turn", slices.Sorted(slices.Values(turns)), 0, 1, 2)
	})
}

func TestLockExcludes(t *testing.T) {
	const rounds = 10
	onPEs(t, 4, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		lock, total := p.NewLock(), pe.New[int](p)
		for round := range rounds {
			if round%2 == 0 || !lock.TryLock() {
				lock.Lock()
			}
			pe.PutValue(p, total, pe.GetValue(p, total, 1)+1, 1)
			lock.Unlock()
		}
		p.Barrier()
		is(t, "total", pe.GetValue(p, total, 1), rounds*p.Size())
	})
}

func TestTeamsAndCollectives(t *testing.T) {
	onPEs(t, 4, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		me, all := p.Me(), p.World()
		source, dest := pe.Alloc[int](p, 4), pe.Alloc[int](p, 10)
		for i := range source {
			source[i] = 10*me + i
		}
		pe.Broadcast(all, dest, source[:2], 3)
		holds(t, "broadcast", dest[:2], 30, 31)
		holds(t, "collect", pe.Collect(all, dest, source[:(me+2)%3]), 0, 1, 20, 30, 31)
		pe.AllToAll(all, dest, source)
		holds(t, "all to all", dest[:4], me, 10+me, 20+me, 30+me)

		row, column := all.Split2D(3)
		holds(t, "place", []int{row.Me(), column.Me(), column.Size()}, me%3, me/3, []int{2, 1, 1}[me%3])
		pe.Reduce(column, dest, source[:1], sim.Sum)
		is(t, "column sum", dest[0], []int{30, 10, 20}[me%3])

		backwards := all.Split(2, -2, 2)
		is(t, "member", backwards != nil, me%2 == 0)
		is(t, "translated", all.Translate(1, backwards), -1)
		if backwards != nil {
			is(t, "translated back", backwards.Translate(0, all), 2)
			context := backwards.NewContext()
			pe.Add(context, &dest[9], 1, 0)
			backwards.Destroy()
		}
		all.Sync()
		is(t, "added in the team's numbering", dest[9], map[bool]int{true: 2}[me == 2])
	})
}

func TestRemoteStopsAtTheNode(t *testing.T) {
	onPEs(t, 4, func(t *simtest.T, p *pe.PE, _ *sim.Comm) {
		cell, partner := pe.Alloc[int](p, 1), p.Me()^1
		is(t, "far PE", pe.Remote(p, cell, p.Me()^2) == nil, true)
		is(t, "node", p.Shared().Size(), 2)
		pe.Remote(p, cell, partner)[0] = p.Me()
		p.Barrier()
		holds(t, "stored", cell, partner)
	}, sim.Nodes(2))
}

func TestBesideWindowsAndOnAPartOfTheWorld(t *testing.T) {
	onPEs(t, 4, func(t *simtest.T, p *pe.PE, world *sim.Comm) {
		left, right := neighbours(p)
		cells := pe.Alloc[int](p, 1)
		win := window.Create(world, cells)
		win.Fence()
		win.Put([]int{p.Me()}, right, 0)
		win.Fence()
		win.Free()
		holds(t, "through the window", cells, left)

		half := pe.Start(world.Split(p.Me()%2, -p.Me()))
		cell := pe.New[int](half)
		pe.PutValue(half, cell, p.Me(), 1-half.Me())
		half.Barrier()
		is(t, "from the other of the half", *cell, p.Me()^2)
	})
}

func TestGoroutinesOfOnePE(t *testing.T) {
	onPEs(t, 2, func(t *simtest.T, p *pe.PE, world *sim.Comm) {
		const adds = 50
		count := pe.New[int](p)
		for range 3 {
			defer world.Go(func() {
				context := p.World().NewContext()
				defer context.Destroy()
				for range adds {
					pe.Add(context, count, 1, 1-p.Me())
				}
			})()
		}
		is(t, "count", pe.Wait(p, count, pe.GreaterOrEqual, 3*adds), 3*adds)
	})
}

func TestOperationsAllocateNothing(t *testing.T) {
	if gorace.Enabled {
		t.Skip("showing an operation to Go's race detector allocates")
	}
	simtest.Run(testkit.Silent(t), 1, func(t *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		cells, local := pe.Alloc[int](p, 4), make([]int, 4)
		is(t, "allocations", testing.AllocsPerRun(100, func() {
			pe.Put(p, cells, local, 0)
			pe.Get(p, local, cells, 0)
			pe.PutValue(p, &cells[0], pe.GetValue(p, &cells[1], 0), 0)
			pe.Add(p, &cells[2], pe.FetchAdd(p, &cells[3], 1, 0), 0)
			p.Quiet()
		}), 0)
	})
}
