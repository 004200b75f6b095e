package symmetric

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// ListShared adds the heaps and variables of all PEs, as shmem_ptr gives them.
func (p *PE) ListShared(all *[]job.Region) {
	add := func(at shm.Offset, stride int) {
		base := p.Rank.Job.Segment.Pointer(at)
		if !slices.ContainsFunc(*all, func(r job.Region) bool { return r.Base == base }) {
			*all = append(*all, job.Region{Base: base, Size: stride * p.Size()})
		}
	}
	if p.globals != nil {
		add(p.globals.at, p.globals.stride)
	}
	for _, a := range p.heap.arenas {
		add(a.at, a.stride)
	}
}
