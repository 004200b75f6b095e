package rma_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

func TestOwnerHasAHeadStart(t *testing.T) {
	for _, ownerLocks := range []bool{true, false} {
		var cleared atomic.Int64
		began := time.Now()
		et.Run(t, 2, et.Plain, func(_ *goface.Rank, world *comm.Comm) {
			w, own := et.Must(rma.Allocate(world, 8, 8, nil)), world.Rank()
			if own == 1 {
				time.Sleep(time.Millisecond)
			}
			if own == 0 || ownerLocks {
				et.Check(w.Lock(own, true, 0))
				cleared.Add(int64(own))
				et.Check(w.Unlock(own))
			}
			if own == 0 {
				et.Check(w.Lock(1, true, 0))
				waited := time.Since(began) >= 10*time.Millisecond
				et.Equal("that the owner came first or had its time", cleared.Load() == 1 || waited, true)
				et.Check(w.Unlock(1))
			}
			et.Check(w.Free())
		})
	}
}
