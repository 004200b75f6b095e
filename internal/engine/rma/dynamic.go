package rma

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A regionList is the memory that a rank has attached, sorted by address.
type regionList struct {
	lock     shm.Mutex
	at       shm.Offset
	capacity int
	detached shm.Offset // a detachments, or 0
}

type region struct {
	start, end uintptr
	offset     shm.Offset
}

func (w *Window) regions(list *regionList) ordered.Tree[region] {
	return shm.Slice[ordered.Node[region]](w.rank.Job.Segment, list.at, list.capacity)
}

func (w *Window) requireDynamic() error {
	if w.flavor != FlavorDynamic {
		return fault.New(fault.RMAFlavor, "memory can be attached only to a dynamic window")
	}
	return nil
}

// Attach exposes memory. Other ranks use its addresses as displacements.
func (w *Window) Attach(base unsafe.Pointer, size int) error {
	if err := w.requireDynamic(); err != nil {
		return err
	}
	if size < 0 {
		return fault.New(fault.Size, "cannot attach %d bytes", size)
	}
	if size == 0 {
		w.emptyRegions.Insert(uintptr(base), uintptr(base), struct{}{})
		return nil
	}
	list, added := &w.own().regions, region{start: uintptr(base), end: uintptr(base) + uintptr(size)}
	if w.regions(list).Last(added.start, added.end) != nil {
		overlap := fault.New(fault.RMAAttach, "the memory overlaps some that is already attached to %s", w)
		if err := w.rank.Forgive(overlap.SurvivedBy(fault.MPICH, "window-memory")); err != nil {
			return err
		}
	}
	place, pin := w.rank.Expose(base, size)
	if w.attached == nil {
		w.attached = map[uintptr][]*job.Pin{}
	}
	added.offset, w.attached[added.start] = place.Offset, append(w.attached[added.start], pin)
	w.copies.add(base, size)
	w.announceExposed(base, size, place)
	w.insertRegion(list, added)
	return nil
}

func (w *Window) insertRegion(list *regionList, added region) {
	if w.regions(list).Full() {
		w.growRegions(list)
	}
	list.lock.Lock()
	defer list.lock.Unlock()
	regions := w.regions(list)
	regions.Insert(added.start, added.end, added)
}

func (w *Window) growRegions(list *regionList) {
	capacity := max(2*list.capacity, 4)
	at := w.rank.Alloc(shm.SizeOf[ordered.Node[region]](capacity))
	copy(shm.Slice[ordered.Node[region]](w.rank.Job.Segment, at, capacity), w.regions(list))
	list.lock.Lock()
	defer list.lock.Unlock()
	w.freeRegionList(list)
	list.at, list.capacity = at, capacity
}

// Detach undoes the Attach of the same base.
func (w *Window) Detach(base unsafe.Pointer) error {
	if err := w.requireDynamic(); err != nil {
		return err
	}
	pins := w.attached[uintptr(base)]
	if len(pins) == 0 {
		if _, found := w.emptyRegions.Delete(uintptr(base)); !found {
			return w.rank.Forgive(fault.New(fault.Arg, "no memory is attached to %s at that address", w).SurvivedBy(fault.MPICH, "window-memory"))
		}
		return nil
	}
	list := &w.own().regions
	detached := *w.regions(list).Floor(uintptr(base))
	w.noteDetached(detached)
	list.lock.Lock()
	w.announceWithdrawn(detached)
	w.regions(list).Delete(detached.start)
	list.lock.Unlock()
	if w.attached[uintptr(base)] = pins[1:]; len(pins) == 1 {
		delete(w.attached, uintptr(base))
	}
	w.copies.remove(uintptr(base))
	w.rank.Withdraw(pins[0])
	return nil
}

func (w *Window) announceWithdrawn(r region) {
	w.rank.On.Withdrawn.Announce(job.Region{Base: shm.Address(r.start), Size: int(r.end - r.start), Separate: w.copies.Number()})
}

func (w *Window) freeRegions() {
	for r := range w.regions(&w.own().regions).Backward() {
		w.announceWithdrawn(*r)
	}
	for _, pins := range w.attached {
		for _, pin := range pins {
			w.rank.Withdraw(pin)
		}
	}
	if at := w.own().regions.detached; at != 0 {
		w.rank.Job.Segment.Free(at, shm.SizeOf[detachments](1))
	}
	w.freeRegionList(&w.own().regions)
}

func (w *Window) freeRegionList(list *regionList) {
	if list.at != 0 {
		w.rank.Job.Segment.Free(list.at, shm.SizeOf[ordered.Node[region]](list.capacity))
	}
}

// locateDynamic finds the memory of data at an address of a rank, and reports whether all of it is attached.
func (w *Window) locateDynamic(p *part, address int, data datatype.Buffer) (place job.Place, displacement int, ok bool) {
	p.regions.lock.Lock()
	defer p.regions.lock.Unlock()
	regions := w.regions(&p.regions)
	lo, hi := data.Span()
	if r := regions.Floor(uintptr(address + lo)); r != nil && uintptr(address+hi) <= r.end {
		return job.Place{Owner: p.place.Owner, Address: r.start, Offset: r.offset}, address - int(r.start), true
	}
	place = job.Place{Owner: p.place.Owner, Address: uintptr(address)}
	for offset, length := range data.Runs() {
		for at, end := uintptr(address+offset), uintptr(address+offset+length); at < end; {
			holder := regions.Holding(at)
			if holder == nil {
				return place, 0, false
			}
			at = holder.end
		}
	}
	return place, 0, true
}
