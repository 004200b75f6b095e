package mpi

import (
	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type allocation struct {
	rma.Block
	size int
}

func mpiAllocMem(c *call, size int, given *info.Info) (address, error) {
	block, err := rma.AllocBlock(c.rank, size, given)
	start := address(uintptr(block.Base))
	if err == nil {
		c.allocations[start] = allocation{block, size}
	}
	return start, err
}

func mpiFreeMem(c *call, start address) error {
	block, known := c.allocations[start]
	if !known && start != 0 {
		foreign := fault.New(fault.Base, "the memory at %#x is not from MPI_Alloc_mem, or was already freed", uintptr(start))
		if _, ours := c.rank.Job.Segment.Find(start.pointer("base"), 1); !ours { // from malloc, which is all that Open MPI uses
			foreign = foreign.SurvivedBy(fault.OpenMPI, "argument")
		}
		return c.rank.Forgive(foreign)
	}
	freed := job.Free{Site: c.rank.Site(), Start: uint64(start), End: uint64(start) + uint64(block.size)}
	c.checkNotExposed(freed)
	c.rank.On.Freed.Announce(freed)
	delete(c.allocations, start)
	block.Free(c.rank)
	return nil
}
