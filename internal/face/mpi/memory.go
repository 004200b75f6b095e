package mpi

import (
	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// allocations holds what MPI_Alloc_mem has handed out.
var allocations = map[address]allocation{}

type allocation struct {
	rma.Block
	size int
}

func mpiAllocMem(_ *call, size int, given *info.Info) (address, error) {
	block, err := rma.AllocBlock(rank, size, given)
	start := address(uintptr(block.Base))
	if err == nil {
		allocations[start] = allocation{block, size}
	}
	return start, err
}

func mpiFreeMem(_ *call, start address) error {
	block, known := allocations[start]
	if !known && start != 0 {
		foreign := fault.New(fault.Base, "the memory at %#x is not from MPI_Alloc_mem, or was already freed", uintptr(start))
		if _, ours := rank.Job.Segment.Find(start.pointer("base"), 1); !ours { // from malloc, which is all that Open MPI uses
			foreign = foreign.SurvivedBy(fault.OpenMPI, "argument")
		}
		return rank.Forgive(foreign)
	}
	checkNotExposed(start, block.size)
	if checker := race.Of(rank); checker != nil {
		checker.Freed(rank.Site(), race.Range{Start: uint64(start), End: uint64(start) + uint64(block.size)})
	}
	delete(allocations, start)
	block.Free(rank)
	return nil
}
