package rma

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// AppendReachable lists the window's memory that the program may store to.
func (w *Window) AppendReachable(all []job.Region) []job.Region {
	for i := range w.parts {
		if p := &w.parts[i]; p.size > 0 {
			if base, reachable := w.rank.Reach(p.place); reachable && base != nil {
				all = append(all, job.Region{Base: base, Size: p.size})
			}
		}
	}
	for r := range w.regions(&w.own().regions).Backward() {
		all = append(all, job.Region{Base: shm.Address(r.start), Size: int(r.end - r.start)})
	}
	return all
}
