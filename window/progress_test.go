//go:build !mpi

package window_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

func TestATargetNeedMakeNoCall(t *testing.T) {
	inBothModes(t, 2, func(t *simtest.T, world *sim.Comm) {
		done := window.AllocateShared[atomic.Int64](world, 1)
		eachFlavor(t, world, 1, func(win fixture[int]) {
			flag := &done.Shared(0)[0]
			if world.Rank() == 0 {
				win.Lock(1)
				win.Put([]int{5}, 1, win.start[1])
				win.Unlock(1)
				flag.Store(int64(win.Flavor()))
			}
			for flag.Load() != int64(win.Flavor()) {
				time.Sleep(time.Millisecond)
			}
			world.Barrier()
			expect(t, "memory", win.memory, 5*world.Rank())
		})
	})
}
