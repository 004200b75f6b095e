package rma

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A regionList is the memory that a rank has attached, sorted by address.
type regionList struct {
	lock            shm.Mutex
	at              shm.Offset
	count, capacity int32
	detached        shm.Offset // a detachments, or 0
}

type region struct {
	start, end uintptr
	offset     shm.Offset
}

func (w *Window) regions(list *regionList) []region {
	return shm.Slice[region](w.rank.Job.Segment, list.at, int(list.capacity))[:list.count]
}

// searchRegions gives the index of the first region that starts after an address.
func searchRegions(regions []region, address uintptr) int {
	index, _ := slices.BinarySearchFunc(regions, address, func(r region, address uintptr) int {
		return cmp.Or(cmp.Compare(r.start, address), -1)
	})
	return index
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
		w.emptyRegions = append(w.emptyRegions, uintptr(base))
		return nil
	}
	list, added := &w.own().regions, region{start: uintptr(base), end: uintptr(base) + uintptr(size)}
	regions := w.regions(list)
	index := searchRegions(regions, added.start)
	if index > 0 && regions[index-1].end > added.start || index < len(regions) && regions[index].start < added.end {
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
	if list.count == list.capacity {
		w.growRegions(list)
	}
	list.lock.Lock()
	defer list.lock.Unlock()
	regions := w.regions(list)
	list.count = int32(len(slices.Insert(regions, searchRegions(regions, added.start), added)))
}

func (w *Window) growRegions(list *regionList) {
	capacity := max(2*list.capacity, 4)
	at := w.rank.Alloc(shm.SizeOf[region](int(capacity)))
	copy(shm.Slice[region](w.rank.Job.Segment, at, int(capacity)), w.regions(list))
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
		index := slices.Index(w.emptyRegions, uintptr(base))
		if index < 0 {
			return w.rank.Forgive(fault.New(fault.Arg, "no memory is attached to %s at that address", w).SurvivedBy(fault.MPICH, "window-memory"))
		}
		w.emptyRegions = slices.Delete(w.emptyRegions, index, index+1)
		return nil
	}
	list := &w.own().regions
	index := searchRegions(w.regions(list), uintptr(base))
	w.noteDetached(w.regions(list)[index-1])
	list.lock.Lock()
	w.announceWithdrawn(w.regions(list)[index-1])
	list.count = int32(len(slices.Delete(w.regions(list), index-1, index)))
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
	for _, r := range w.regions(&w.own().regions) {
		w.announceWithdrawn(r)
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
		w.rank.Job.Segment.Free(list.at, shm.SizeOf[region](int(list.capacity)))
	}
}

// locateDynamic finds the memory of data at an address of a rank, and reports whether all of it is attached.
func (w *Window) locateDynamic(p *part, address int, data datatype.Buffer) (place job.Place, displacement int, ok bool) {
	p.regions.lock.Lock()
	defer p.regions.lock.Unlock()
	regions := w.regions(&p.regions)
	lo, hi := data.Span()
	if index := searchRegions(regions, uintptr(address+lo)); index > 0 && uintptr(address+hi) <= regions[index-1].end {
		r := regions[index-1]
		return job.Place{Owner: p.place.Owner, Address: r.start, Offset: r.offset}, address - int(r.start), true
	}
	place = job.Place{Owner: p.place.Owner, Address: uintptr(address)}
	for offset, length := range data.Runs() {
		for at, end := uintptr(address+offset), uintptr(address+offset+length); at < end; {
			holder := holding(regions, at)
			if holder == nil {
				return place, 0, false
			}
			at = holder.end
		}
	}
	return place, 0, true
}

// holding finds a region that holds an address. Only where regions overlap is that not the nearest.
func holding(regions []region, address uintptr) *region {
	for index := searchRegions(regions, address) - 1; index >= 0; index-- {
		if regions[index].end > address {
			return &regions[index]
		}
	}
	return nil
}
