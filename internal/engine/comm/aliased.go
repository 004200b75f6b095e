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

// checkAliasing refuses a buffer that stands where MPI_IN_PLACE should, as MPICH does, if the program handles errors.
// Otherwise it warns of buffers that overlap.
func (x *exchange) checkAliasing(c *Comm) error {
	hasOwn := !c.IsInter() && !x.Kind.has(neighbors)
	if !datatype.Overlap(x.Send.block(0), x.Recv.block(0)) && (c.rank == 0 || !hasOwn || !x.Kind.has(sendsEach|receivesEach) || !datatype.Overlap(x.ownBlocks(c))) {
		return nil
	}
	r := c.ep.Rank
	if sent, received := x.ownBlocks(c); hasOwn && r.Handler != nil && r.Handler.SeesErrorsOfMPICH() &&
		sent.Base != nil && sent.Base == received.Base && sent.Type == received.Type && sent.Size() > 0 && received.Size() > 0 {
		return fault.New(fault.Buffer, "the send and receive buffers are the same; pass MPI_IN_PLACE instead")
	}
	if x.Kind != Exscan || c.rank > 0 {
		r.Survivable("overlap", func() error {
			return fault.New(fault.Buffer, "the send and receive buffers of a collective overlap").Advise("Pass MPI_IN_PLACE instead.")
		})
	}
	return nil
}
