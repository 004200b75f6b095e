package window_test

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sys/unix"

	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// The ways to use one shared integer.
const (
	atomicRead = iota
	atomicAdd
	atomicSwap
	atomicCompare
	lockedAdd // a plain get and put under an exclusive lock
	verbs
)

type access struct {
	Verb, Value, Expected int
	Old                   int
	Began, Ended          int64
}

var register = porcupine.Model{
	Init: func() any { return 0 },
	Step: func(state, input, _ any) (bool, any) {
		a, value := input.(access), state.(int)
		switch {
		case a.Verb == atomicAdd || a.Verb == lockedAdd:
			value += a.Value
		case a.Verb == atomicSwap || a.Verb == atomicCompare && value == a.Expected:
			value = a.Value
		}
		return a.Old == state, value
	},
}

// now reads a clock that all processes share.
func now() int64 {
	var at unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &at)
	return at.Nano()
}

func (a *access) perform(win fixture[int], lockAll bool) {
	at := win.start[0]
	a.Began = now()
	defer func() { a.Ended = now() }()
	switch {
	case a.Verb == lockedAdd:
		win.Lock(0)
		defer win.Unlock(0)
	case lockAll:
		win.LockAll()
		defer win.UnlockAll()
	default:
		win.LockShared(0)
		defer win.Unlock(0)
	}
	switch a.Verb {
	case lockedAdd:
		got := []int{0}
		win.Get(got, 0, at)
		win.Flush(0)
		runtime.Gosched() // invite a rank that the lock fails to keep out
		a.Old = got[0]
		win.Put([]int{a.Old + a.Value}, 0, at)
	case atomicCompare:
		a.Old = win.CompareAndSwap(a.Expected, a.Value, 0, at)
	default:
		a.Old = win.FetchAndOp(a.Value, 0, at, []sim.Op{sim.NoOp, sim.Sum, sim.Replace}[a.Verb])
	}
}

// rounds are few on a real library, where each may cost a time slice if ranks outnumber cores.
func rounds(simulated int) int {
	if backend.Simulated {
		return simulated
	}
	return 10
}

func TestAtomicsAndLocksAreLinearizable(t *testing.T) {
	const ranks = 4
	each := rounds(400)
	inBothModes(t, ranks, func(t *simtest.T, world *sim.Comm) {
		random := rand.New(rand.NewPCG(1, uint64(world.Rank())))
		eachFlavor(t, world, 1, func(win fixture[int]) {
			own, all, last := make([]access, each), make([]access, ranks*each), 0
			for i := range own {
				if i%20 == 0 {
					world.Barrier() // or else a rank could finish before the next begins
				}
				own[i] = access{Verb: random.IntN(verbs), Value: random.IntN(1000), Expected: last}
				own[i].perform(win, random.IntN(2) == 0)
				last = own[i].Old
			}
			sim.Gather(world, own, all, 0)
			history := make([]porcupine.Operation, len(all))
			for i, a := range all {
				history[i] = porcupine.Operation{ClientId: i / each, Input: a, Call: a.Began, Return: a.Ended}
			}
			if world.Rank() == 0 && !porcupine.CheckOperations(register, history) {
				t.Errorf("no order explains the history of flavor %v", win.Flavor())
			}
		})
	})
}

func TestNoAtomicUpdateIsLost(t *testing.T) {
	const ranks = 4
	each := rounds(3000)
	inBothModes(t, ranks, func(t *simtest.T, world *sim.Comm) {
		eachFlavor(t, world, 2, func(win fixture[int]) {
			ones := []int{1, 1}
			win.Fence()
			for range each {
				win.Accumulate(ones, 0, win.start[0], sim.Sum)
				win.FetchAndOp(1, 0, win.start[0], sim.Sum)
			}
			win.Fence()
			if world.Rank() == 0 {
				expect(t, "counters", win.memory, 2*ranks*each, ranks*each)
			}
		})
	})
}
