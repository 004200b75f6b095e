package comm

import (
	"cmp"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// checkBlocksApart reports blocks that are received into the same bytes. It compares each with the next in memory.
func (c *Comm) checkBlocksApart(blocks []datatype.Buffer) {
	start := func(b datatype.Buffer) uintptr {
		lowest, _ := b.Span()
		return uintptr(b.Base) + uintptr(lowest)
	}
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b datatype.Buffer) bool { return b.Size() == 0 })
	slices.SortFunc(blocks, func(a, b datatype.Buffer) int { return cmp.Compare(start(a), start(b)) })
	for i := 1; i < len(blocks); i++ {
		if datatype.Overlap(blocks[i-1], blocks[i]) {
			c.ep.Rank.Survivable("overlap", func() error {
				return fault.New(fault.Buffer, "a collective receives the blocks of two ranks into the same bytes").
					Advise("Check the displacements and counts.")
			})
			return
		}
	}
}

// Aliased reports whether a rank sends its own block of a collective from the very place where it receives it.
func (c *Comm) Aliased(call *Collective) bool {
	role, err := c.Role(call.Kind, call.Root)
	if err != nil || call.InPlace || c.IsInter() || call.Kind.has(neighbors) || role.Sends < 1 || role.Receives < 1 {
		return false
	}
	sent, received := call.Send.block(min(c.rank, role.Sends-1)), call.Recv.block(min(c.rank, role.Receives-1))
	return sent.Base != nil && sent.Base == received.Base && sent.Type == received.Type && sent.Size() > 0 && received.Size() > 0
}
