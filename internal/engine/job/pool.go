package job

import (
	"math/bits"
	"slices"

	"github.com/simrun-hpc/simrun/shm"
)

// A pool is the blocks that a rank has lately filled for others. It uses them again once they are returned, which
// takes no lock, and no page fault in a process that has yet to see the block.
type pool struct {
	blocks []pooledBlock // oldest first
	bytes  int
}

type pooledBlock struct {
	at   shm.Offset
	size int
}

const (
	mostPooledBlocks = 16
	mostPooledBytes  = 256 << 20
	mostPooledInAll  = 512 << 20
	// Larger blocks have a pool of their own, or a burst of envelopes would drive out those that cost most to replace.
	largestSmallBlock = 32 << 10
	blockHeader       = 64 // a cache line, for the block's state
)

// The states of a block.
const (
	blockLent = iota
	blockReturned
	blockDisowned
)

func pooledSize(size int) int { return 1 << bits.Len(uint(blockHeader+size-1)) }

func (r *Rank) poolBudget() int {
	return min(mostPooledBytes, mostPooledInAll/int(r.Job.header.Ranks.Load()))
}

// MostLentCheaply is the size up to which a pool holds both a block and the one before, which may still be read.
func (r *Rank) MostLentCheaply() int { return r.poolBudget() / 4 }

// Lend is AllocRaw for a short time, until any rank calls Return.
func (r *Rank) Lend(size int) shm.Offset {
	p, segment := &r.smallPool, r.Job.Segment
	if size = pooledSize(size); size > largestSmallBlock {
		p = &r.largePool
	}
	for _, block := range p.blocks {
		if block.size != size {
			continue
		}
		if state := shm.At[shm.Word](segment, block.at); state.Load() == blockReturned {
			state.Publish(blockLent)
			return block.at + blockHeader
		}
	}
	at, budget := r.AllocRaw(size), r.poolBudget()
	if size > budget {
		shm.At[shm.Word](segment, at).Store(blockDisowned)
		return at + blockHeader
	}
	for len(p.blocks) == mostPooledBlocks || p.bytes+size > budget {
		p.disownOldest(segment)
	}
	shm.At[shm.Word](segment, at).Store(blockLent)
	p.blocks, p.bytes = append(p.blocks, pooledBlock{at, size}), p.bytes+size
	return at + blockHeader
}

// Return takes the size that was given to Lend.
func (j *Job) Return(at shm.Offset, size int) {
	if shm.At[shm.Word](j.Segment, at-blockHeader).Swap(blockReturned) == blockDisowned {
		j.Segment.Free(at-blockHeader, pooledSize(size))
	}
}

// EmptyPool is for a rank that will lend no more.
func (r *Rank) EmptyPool() {
	for _, p := range []*pool{&r.smallPool, &r.largePool} {
		for len(p.blocks) > 0 {
			p.disownOldest(r.Job.Segment)
		}
	}
}

func (p *pool) disownOldest(segment *shm.Segment) {
	block := p.blocks[0]
	p.blocks, p.bytes = slices.Delete(p.blocks, 0, 1), p.bytes-block.size
	if shm.At[shm.Word](segment, block.at).Swap(blockDisowned) == blockReturned {
		segment.Free(block.at, block.size)
	}
}
