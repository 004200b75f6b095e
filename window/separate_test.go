//go:build !mpi

package window_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

func TestSeparateCopiesMeetOnlyAtTheOwnersSynchronization(t *testing.T) {
	for mode, options := range modes {
		t.Run(mode, func(t *testing.T) {
			simtest.Run(testkit.Silent(t), 2, func(t *simtest.T, world *sim.Comm) {
				win, other, got := window.Create(world, []int{1, 2}), 1-world.Rank(), make([]int, 1)
				defer win.Free()
				if !win.Separate() {
					t.Error("the window is unified")
				}
				win.LockAll()
				defer win.UnlockAll()
				fetch := func() []int {
					world.Barrier()
					win.Get(got, other, 0)
					win.Flush(other)
					world.Barrier()
					return got
				}
				win.Local()[0] = 3
				expect(t, "a get before the store is published", fetch(), 1)
				win.Sync()
				expect(t, "a get after", fetch(), 3)

				win.Put([]int{4}, other, 1)
				win.Flush(other)
				world.Barrier()
				expect(t, "the private copy after a put", win.Local(), 3, 2)
				win.Sync()
				expect(t, "the private copy after Sync", win.Local(), 3, 4)
			}, append(options, sim.SeparateMemory())...)
		})
	}
}
