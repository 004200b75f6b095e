//go:build !mpi

package window_test

import (
	"sync/atomic"
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// Go's race detector must pass these too.
func TestPollsForAFlag(t *testing.T) {
	type flags = *window.Window[int32]
	const data = 1 // after the flag
	polls := map[string]func(win flags, own int, turn int32) bool{
		"sync and load": func(win flags, _ int, turn int32) bool { win.Sync(); return win.Local()[0] == turn },
		"load and sync": func(win flags, _ int, turn int32) (seen bool) {
			if seen = win.Local()[0] == turn; !seen {
				win.Sync()
			}
			return seen
		},
		"atomic load": func(win flags, _ int, turn int32) bool { win.Sync(); return atomic.LoadInt32(&win.Local()[0]) == turn },
		"fetch":       func(win flags, own int, turn int32) bool { return win.FetchAndOp(0, own, 0, sim.NoOp) == turn },
	}
	signals := map[string]func(win flags, target int, turn int32){
		"put":        func(win flags, target int, turn int32) { win.Put([]int32{turn}, target, 0) },
		"accumulate": func(win flags, target int, turn int32) { win.Accumulate([]int32{turn}, target, 0, sim.Max) },
	}
	for pollName, poll := range polls {
		for signalName, signal := range signals {
			t.Run(pollName+" for "+signalName, func(t *testing.T) {
				simtest.Run(t, 2, func(t *simtest.T, world *sim.Comm) {
					win, own, other := window.Allocate[int32](world, data+4), world.Rank(), 1-world.Rank()
					win.LockAll()
					for turn := range int32(40) {
						if int(turn)%2 == own {
							win.Put([]int32{turn, turn, turn, turn}, other, data)
							win.Flush(other)
							signal(win, other, turn+1)
							win.Flush(other)
							continue
						}
						for !poll(win, own, turn+1) {
						}
						if got := win.Local()[data+3]; got != turn {
							t.Errorf("turn %d brought %d", turn, got)
						}
					}
					win.UnlockAll()
				})
			})
		}
	}
}
