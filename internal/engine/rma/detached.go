package rma

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// detachments are the regions that a rank has detached last, kept for the report of a late access.
type detachments struct {
	count  int
	latest [32]detachment
}

type detachment struct {
	region
	site job.Site
}

func (w *Window) noteDetached(r region) {
	list, site := &w.own().regions, w.rank.Site()
	at := list.detached
	if at == 0 {
		at = w.rank.Alloc(shm.SizeOf[detachments](1))
	}
	list.lock.Lock()
	defer list.lock.Unlock()
	d := shm.At[detachments](w.rank.Job.Segment, at)
	list.detached, d.latest[d.count%len(d.latest)] = at, detachment{r, site}
	d.count++
}

// history reports whether an address is attached, and else gives the call that detached it, if that is known.
func (w *Window) history(list *regionList, address uintptr) (attached bool, detachedAt job.Site) {
	list.lock.Lock()
	defer list.lock.Unlock()
	if attached = w.regions(list).Holding(address) != nil; attached || list.detached == 0 {
		return attached, 0
	}
	d := shm.At[detachments](w.rank.Job.Segment, list.detached)
	for i := d.count - 1; i >= max(d.count-len(d.latest), 0); i-- {
		if gone := &d.latest[i%len(d.latest)]; gone.start <= address && address < gone.end {
			return false, gone.site
		}
	}
	return false, 0
}

// unattached judges an access to size bytes that are not all attached. MPICH goes by the address alone,
// so it survives if the memory is still there.
func (w *Window) unattached(target int, address uintptr, size int, writes bool) error {
	owner := w.owner(target)
	problem := fault.New(fault.RMARange, "%s has not attached the %s at address %#x to %s", w.comm.PeerName(target), finding.Count(size, "byte"), address, w)
	overruns, detachedAt := w.history(&w.parts[target].regions, address)
	if detachedAt != 0 {
		problem = problem.With(w.rank.Job.Side(owner, detachedAt, ""))
	}
	switch {
	case !w.isMapped(target, address, size):
		return problem
	case overruns && writes:
		return w.rank.Forgive(problem.SurvivedIfFatal("window-memory"))
	default:
		return w.rank.Forgive(problem.SurvivedBy(fault.MPICH, "window-memory"))
	}
}

// isMapped reports whether a C program has memory at both ends of a range.
func (w *Window) isMapped(target int, address uintptr, size int) bool {
	ends := []shm.Span{{Address: address, Size: 1}, {Address: address + uintptr(size) - 1, Size: 1}}
	return w.rank.Handler != nil && w.rank.ReadPrivate(w.owner(target), make([]byte, len(ends)), ends) == nil
}
