package window_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

var folds = []struct {
	op    sim.Op
	model func(old, value int32) int32
}{
	{sim.Sum, func(old, value int32) int32 { return old + value }},
	{sim.Min, func(old, value int32) int32 { return min(old, value) }},
	{sim.BitXor, func(old, value int32) int32 { return old ^ value }},
	{sim.Replace, func(_, value int32) int32 { return value }},
}

// operate does one random operation on a rank's part, and the same on its model.
func operate(t *simtest.T, random *rand.Rand, win fixture[int32], target int, model []int32) {
	offset := random.IntN(len(model))
	at, there := win.start[target]+offset, model[offset:][:1+random.IntN(len(model)-offset)]
	data, fold := make([]int32, len(there)), folds[random.IntN(len(folds))]
	for i := range data {
		data[i] = random.Int32N(8) - 4
	}
	switch random.IntN(5) {
	case 0:
		win.Put(data, target, at)
		copy(there, data)
	case 1:
		win.Get(data, target, at)
		win.FlushLocal(target)
		expect(t, "get", data, there...)
	case 2:
		win.Accumulate(data, target, at, fold.op)
		for i := range there {
			there[i] = fold.model(there[i], data[i])
		}
	case 3:
		expect(t, "fetch-and-op", there[:1], win.FetchAndOp(data[0], target, at, fold.op))
		there[0] = fold.model(there[0], data[0])
	case 4:
		expected := there[0] + random.Int32N(2)
		if expect(t, "compare-and-swap", there[:1], win.CompareAndSwap(expected, data[0], target, at)); expected == there[0] {
			there[0] = data[0]
		}
	}
	win.Flush(target)
}

// A rank with one goroutine takes the shortcuts, and one with more goes through the engine every time.
func TestShortcutsAndEngineFollowTheModel(t *testing.T) {
	const count = 4
	ranks := 6 // more than there are permits
	if !backend.Simulated {
		ranks = 4
	}
	inBothModes(t, ranks, func(t *simtest.T, world *sim.Comm) {
		if world.Rank() == 1 {
			world.Go(func() {})()
		}
		for origin := range 2 {
			eachFlavor(t, world, count, func(win fixture[int32]) {
				model, random := make([]int32, ranks*count), rand.New(rand.NewPCG(2, 0))
				if world.Rank() == origin {
					win.LockAll()
					for range 1000 {
						target := random.IntN(ranks)
						operate(t, random, win, target, slices.Clip(model[target*count:][:count]))
					}
					win.UnlockAll()
				}
				sim.Bcast(world, model, origin)
				expect(t, "memory", win.memory, model[world.Rank()*count:][:count]...)
			})
		}
	})
}
