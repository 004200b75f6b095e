package pe_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func TestFullHeapIsAnError(t *testing.T) {
	simtest.Run(testkit.Silent(t), 2, func(t *simtest.T, world *sim.Comm) {
		p := pe.Start(world, pe.HeapSize(1000))
		fits := func(count int) bool {
			_, err := pe.TryAlloc[int](p, count)
			return err == nil
		}
		most := pe.Alloc[int](p, 100)
		holds(t, "fits", []bool{fits(math.MaxInt), fits(26), fits(25), fits(1)}, false, false, true, false)
		pe.Free(p, most)
		is(t, "fits after a free", fits(100), true)
	})
}

// Whatever the order of allocations and frees, blocks come zeroed, lie apart and correspond among the PEs.
func TestBlocksStayApartAndSymmetric(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		// A positive step allocates that many bytes, and any other frees a block.
		steps := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(-20, 200), rapid.IntRange(-20, 0), rapid.IntRange(200_000, 300_000)), 1, 30).Draw(draw, "steps")
		simtest.Run(testkit.Silent(t), 2, func(t *simtest.T, world *sim.Comm) {
			p := pe.Start(world)
			var blocks [][]byte
			mark := func(block []byte, owner int) byte { return byte(len(block)%100 + owner + 1) }
			for _, step := range steps {
				if step > 0 {
					block := pe.Alloc[byte](p, step)
					holds(t, "fresh ends", []byte{block[0], block[step-1]}, 0, 0)
					block[0], block[step-1] = mark(block, p.Me()), mark(block, p.Me())
					blocks = append(blocks, block)
				} else if len(blocks) > 0 {
					i := -step % len(blocks)
					pe.Free(p, blocks[i])
					blocks = slices.Delete(blocks, i, i+1)
				}
			}
			p.Barrier()
			for _, block := range blocks {
				other := 1 - p.Me()
				got := []byte{pe.GetValue(p, &block[0], other), pe.GetValue(p, &block[len(block)-1], other)}
				holds(t, "the other's ends", got, mark(block, other), mark(block, other))
			}
		})
	})
}
