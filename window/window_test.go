package window_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"go.uber.org/goleak"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/check/gorace"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var modes = map[string][]sim.Option{"goroutines": nil, "processes": {simtest.Processes()}}

func inBothModes(t *testing.T, ranks int, body func(t *simtest.T, world *sim.Comm)) {
	t.Parallel()
	for mode, options := range modes {
		if backend.Simulated || options != nil {
			t.Run(mode, func(t *testing.T) { simtest.Run(testkit.Silent(t), ranks, body, options...) })
		}
	}
}

// everywhere adds hostile schedules and the race checker to both modes.
func everywhere(t *testing.T, ranks int, body func(t *simtest.T, world *sim.Comm)) {
	if inBothModes(t, ranks, body); !backend.Simulated {
		return
	}
	t.Run("explored", func(t *testing.T) { simtest.Run(testkit.Silent(t), ranks, body, simtest.Explore(20)) })
	t.Run("checked for races", func(t *testing.T) { simtest.Run(testkit.Silent(t), ranks, body, sim.Race()) })
}

func expect[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// A fixture is a window of any flavor, in which each rank's memory begins at start[rank].
type fixture[T any] struct {
	*window.Window[T]
	memory []T
	start  []int
}

// eachFlavor runs test on a new window of each flavor, with count zeroed elements in each rank.
func eachFlavor[T any](t *simtest.T, world *sim.Comm, count int, test func(win fixture[T])) {
	for _, flavor := range []window.Flavor{window.FlavorCreate, window.FlavorAllocate, window.FlavorShared, window.FlavorDynamic} {
		win := fixture[T]{start: make([]int, world.Size())}
		switch flavor {
		case window.FlavorCreate:
			win.Window = window.Create(world, make([]T, count))
		case window.FlavorAllocate:
			win.Window = window.Allocate[T](world, count)
		case window.FlavorShared:
			win.Window = window.AllocateShared[T](world, count)
		case window.FlavorDynamic:
			win.Window, win.memory = window.CreateDynamic[T](world), make([]T, count)
			sim.Allgather(world, []int{win.Attach(win.memory)}, win.start)
		}
		if win.memory == nil {
			win.memory = win.Local()
		}
		if win.Flavor() != flavor || len(win.memory) != count {
			t.Fatalf("flavor %v with %d elements, want %v with %d", win.Flavor(), len(win.memory), flavor, count)
		}
		test(win)
		win.Free()
	}
}

// Under Go's race detector, this also shows that each kind of epoch orders a put before a plain read.
func TestEveryEpochDeliversAPut(t *testing.T) {
	type odd [3]int32 // its size is no power of two, and its address no multiple of that
	everywhere(t, 4, func(t *simtest.T, world *sim.Comm) {
		me := world.Rank()
		next, previous := (me+1)%4, (me+3)%4
		eachFlavor(t, world, 5, func(win fixture[odd]) {
			value := func(rank, slot int) []odd { return []odd{{int32(rank), int32(slot), 1}} }
			put := func(slot int) { win.Put(value(me, slot), next, win.start[next]+slot) }
			arrived := func(what string, slot int) { expect(t, what, win.memory[slot:slot+1], value(previous, slot)...) }

			win.Fence(window.NoPrecede)
			put(0)
			win.Fence(window.NoSucceed, window.NoStore)
			arrived("fence", 0)

			win.Post([]int{previous})
			win.Start([]int{next})
			put(1)
			win.Complete()
			win.Wait()
			arrived("post and wait", 1)

			win.Post([]int{previous})
			win.Start([]int{next})
			put(2)
			win.Complete()
			for !win.Test() {
			}
			arrived("post and test", 2)

			world.Barrier() // a part must not be locked while it is posted
			win.Lock(next)
			put(3)
			win.Unlock(next)
			world.Barrier()
			arrived("lock", 3)

			win.LockAll()
			win.Rput(value(me, 4), next, win.start[next]+4).Wait()
			win.FlushAll()
			world.Barrier()
			win.Sync()
			arrived("flush", 4)
			got := make([]odd, 2)
			win.Get(got[:1], next, win.start[next]+3)
			win.FlushLocal(next)
			win.Rget(got[1:], next, win.start[next]+4).Wait()
			expect(t, "get", got, value(me, 3)[0], value(me, 4)[0])
			win.UnlockAll()
		})
	})
}

func TestAccumulates(t *testing.T) {
	everywhere(t, 3, func(t *simtest.T, world *sim.Comm) {
		eachFlavor(t, world, 3, func(win fixture[float64]) {
			at, got := win.start[0], make([]float64, 3)
			win.Fence()
			win.Accumulate([]float64{0.5, 1}, 0, at, sim.Sum)
			if old := win.FetchAndOp(float64(world.Rank()), 0, at+2, sim.Max); old > 2 {
				t.Errorf("fetched %v", old)
			}
			win.Fence()
			win.GetAccumulate(nil, got, 0, at, sim.NoOp)
			win.Fence(window.NoSucceed)
			expect(t, "sums and maximum", got, 1.5, 3, 2)

			own := win.start[world.Rank()]
			win.LockShared(world.Rank())
			win.Raccumulate([]float64{7, 8, 9}, world.Rank(), own, sim.Replace).Wait()
			win.RgetAccumulate([]float64{2, 2, 2}, got, world.Rank(), own, sim.Prod).Wait()
			win.FlushLocalAll()
			win.Unlock(world.Rank())
			expect(t, "fetched", got, 7, 8, 9)
			expect(t, "multiplied", win.memory, 14, 16, 18)
		})
	})
}

func TestSharedPartsFollowEachOther(t *testing.T) {
	everywhere(t, 4, func(t *simtest.T, world *sim.Comm) {
		win := window.AllocateShared[int16](world, world.Rank())
		win.Fence()
		for i := range win.Local() {
			win.Local()[i] = int16(world.Rank())
		}
		win.Fence()
		expect(t, "empty part", win.Shared(0))
		expect(t, "all parts", unsafe.Slice(&win.Shared(1)[0], 6), 1, 2, 2, 3, 3, 3)
		expect(t, "private part", window.Create(world, []int{1}).Shared((world.Rank()+1)%4))
	})
}

func TestNoMemoryIsAnErrorInEveryRank(t *testing.T) {
	inBothModes(t, 2, func(t *simtest.T, world *sim.Comm) {
		if win, err := window.TryAllocate[int](world, world.Rank()*math.MaxInt); win != nil || err == nil {
			t.Errorf("got %v, %v", win, err)
		}
		if win, err := window.TryAllocate[int](world, 2); err != nil || len(win.Local()) != 2 {
			t.Errorf("got %v, %v", win, err)
		}
	})
}

func TestLaterHintsLeaveOthersAlone(t *testing.T) {
	everywhere(t, 2, func(t *simtest.T, world *sim.Comm) {
		first, second := info.New(), info.New()
		_, _ = first.Set("same_size", "true"), second.Set("accumulate_ops", "same_op")
		win := window.Allocate[int](world, 1, window.WithHints(first))
		win.SetHints(second)
		_ = win.Hints().Set("same_size", "changed in a copy")
		size, _ := win.Hints().Get("same_size")
		ops, _ := win.Hints().Get("accumulate_ops")
		expect(t, "hints", []string{size, ops}, "true", "same_op")
	})
}

func TestAttributes(t *testing.T) {
	plain := window.NewKey[int](nil)
	inBothModes(t, 2, func(t *simtest.T, world *sim.Comm) {
		win, other := window.Allocate[int](world, 1), window.Allocate[byte](world, 1)
		plain.Set(win, -1)
		plain.Set(win, world.Rank())
		value, _ := plain.Get(win)
		if _, found := plain.Get(other); found || value != world.Rank() {
			t.Errorf("got %d, and %v for another window", value, found)
		}

		var deleted []string
		record := func(value string) {
			world.Barrier() // callbacks may make calls, even in a rank with several goroutines
			deleted = append(deleted, value)
		}
		world.Go(func() {})
		a, b, c := window.NewKey(record), window.NewKey(record), window.NewKey(record)
		a.Set(win, "replaced")
		b.Set(win, "older")
		a.Set(win, "newer")
		c.Set(win, "deleted")
		c.Delete(win)
		c.Delete(win)
		win.Free()
		expect(t, "deletions", deleted, "replaced", "deleted", "newer", "older")
	})
}

func TestHotPathsAllocateNothing(t *testing.T) {
	if gorace.Enabled {
		t.Skip("showing an operation to Go's race detector allocates")
	}
	key := window.NewKey[int](nil)
	simtest.Run(testkit.Silent(t), 1, func(t *simtest.T, world *sim.Comm) {
		eachFlavor(t, world, 1, func(win fixture[int]) {
			data, result, at := []int{1}, []int{0}, win.start[0]
			win.LockAll()
			for name, call := range map[string]func(){
				"attribute":        func() { key.Set(win.Window, 1000); key.Get(win.Window) },
				"put":              func() { win.Put(data, 0, at) },
				"get":              func() { win.Get(result, 0, at) },
				"accumulate":       func() { win.Accumulate(data, 0, at, sim.Sum) },
				"get-accumulate":   func() { win.GetAccumulate(data, result, 0, at, sim.Sum) },
				"fetch-and-op":     func() { win.FetchAndOp(1, 0, at, sim.Sum) },
				"compare-and-swap": func() { win.CompareAndSwap(1, 2, 0, at) },
			} {
				if count := testing.AllocsPerRun(100, func() { call(); win.Flush(0) }); count != 0 {
					t.Errorf("%s allocates %v times in flavor %v", name, count, win.Flavor())
				}
			}
			win.UnlockAll()
		})
	})
}
