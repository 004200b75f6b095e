package sched_test

import (
	"sync/atomic"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

// A token goes round by stores that wake nobody. Odd ranks hold theirs back, and rank 0 may keep the job from being idle.
func TestManyPollersAllGetTheirTurn(t *testing.T) {
	const ranks, rounds = 80, 2
	for seed := range uint64(8) {
		for _, busy := range []bool{false, true} {
			var token atomic.Int64
			et.Run(t, ranks, seed+1, func(r *goface.Rank, world *comm.Comm) {
				for turn := int64(world.Rank()); turn < ranks*rounds; turn += ranks {
					mine := func() bool { return token.Load() == turn }
					for busy && world.Rank() == 0 && !r.Poll(mine) {
					}
					r.WaitOnMemory(job.Until{Holds: mine, Reason: func() job.Reason { return job.Reason{} }})
					if pass := func() { token.Add(1) }; turn%2 == 1 && turn < ranks {
						r.Linger(pass)
					} else {
						r.Outside(pass)
					}
				}
			})
			if token.Load() != ranks*rounds {
				t.Errorf("seed %d: the token was passed %d times", seed+1, token.Load())
			}
		}
	}
}
