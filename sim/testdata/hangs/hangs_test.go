package hangs

import (
	"sync"
	"testing"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestLockHeldAcrossACall(t *testing.T) {
	t.Parallel()
	var lock sync.Mutex
	simtest.Run(t, 2, func(_ *simtest.T, world *sim.Comm) {
		defer lock.Unlock()
		lock.Lock()
		world.Barrier()
	})
}

func TestNobodyReceives(t *testing.T) {
	t.Parallel()
	simtest.Run(t, 2, func(_ *simtest.T, world *sim.Comm) {
		wait := world.Go(func() {
			make(chan int) <- 1
		})
		wait()
	})
}
