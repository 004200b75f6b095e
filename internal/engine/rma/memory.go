package rma

import (
	"math/bits"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

const (
	cacheLine = 64
	pageSize  = 4 << 10
)

// A Block is memory in the segment, which other ranks reach with plain loads and stores. It serves
// MPI_Alloc_mem and allocated windows.
type Block struct {
	Base unsafe.Pointer
	at   shm.Offset
	size int
	used job.Allocation
}

// AllocBlock gives zeroed memory, aligned as the hint mpi_minimum_memory_alignment asks.
func AllocBlock(r *job.Rank, size int, given *info.Info) (Block, error) {
	if size < 0 {
		return Block{}, fault.New(fault.Arg, "cannot allocate %d bytes", size)
	}
	alignment := max(alignmentOf(given), cacheLine)
	if capacity := r.Job.Capacity(); size > capacity-alignment {
		return Block{}, fault.Failed(fault.NoMem, "%d bytes are more than the %d MiB of memory that the job can have", size, capacity>>20)
	}
	padded := max(size, 1) + alignment - cacheLine
	at, err := r.Job.Segment.AllocData(padded)
	if err != nil {
		return Block{}, fault.Failed(fault.NoMem, "%v", err)
	}
	base := r.Job.Segment.Pointer(at)
	skipped := -uintptr(base) & uintptr(alignment-1)
	used := job.Allocation{Base: unsafe.Add(base, skipped), At: at + shm.Offset(skipped), Size: size, Unset: true}
	r.On.Allocated.Announce(used)
	return Block{used.Base, at, padded, used}, nil
}

// Free takes the memory back. It does nothing to the zero Block.
func (b Block) Free(r *job.Rank) {
	if b.at != 0 {
		r.On.Deallocated.Announce(b.used)
		r.Job.Segment.Free(b.at, b.size)
	}
}

// alignmentOf is the power of two that the hints ask for, or 0.
func alignmentOf(given *info.Info) int {
	if text, set := given.Get(alignmentKey); set {
		if asked, valid := hint.Int(text); valid && asked < 1<<40 && asked > 0 && bits.OnesCount(uint(asked)) == 1 {
			return asked
		}
	}
	return 0
}
