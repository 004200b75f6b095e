package symmetric

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

const (
	// gap is the least distance between two allocations, and their least alignment, so that an address
	// just past one is not taken for the next.
	gap = 64
	// Allocations up to maxPacked share an arena. A larger one has its own.
	arenaSize = 1 << 20
	maxPacked = arenaSize / 4
	// remembered is how many freed allocations a finding can name.
	remembered = 64
	// maxArena bounds the copies of all PEs together.
	maxArena = 1 << 44
)

// An arena holds a stretch of the heap for every PE, a stride apart. It is filled once from start to end,
// so its memory is zero, and a stale pointer finds no new object until the whole arena is given back.
type arena struct {
	at     shm.Offset
	stride int
	own    uintptr
	used   int
	live   int
	view   []byte // the mapping that own lies in, if it needed an alignment past a page
}

// heap is the same in every PE, since all make the same calls.
type heap struct {
	limit, used int
	serial      int
	arenas      map[int]*arena // by the serial of each allocation
	open        *arena
	freed       []freedObject
}

type freedObject struct {
	object
	freed job.Site
}

func (h *heap) freedAt(address uintptr) *freedObject {
	for i := len(h.freed) - 1; i >= 0; i-- {
		if h.freed[i].holds(address) {
			return &h.freed[i]
		}
	}
	return nil
}

// A request is what the PEs must agree on in a call that changes the heap.
type request struct {
	size, alignment int
	old             int // the serial of the allocation that is freed or resized
	limit           int
}

func (q request) String() string {
	text := "of " + finding.Count(q.size, "byte")
	switch {
	case q.size == 0:
		return fmt.Sprintf("of allocation number %d", q.old)
	case q.old != 0:
		return fmt.Sprintf("of allocation number %d to %s", q.old, finding.Count(q.size, "byte"))
	case q.alignment > gap:
		return fmt.Sprintf("%s aligned to %d", text, q.alignment)
	}
	return text
}

// changeHeap is a barrier at which the requests are compared. Then one PE runs work, with the least
// limit of any PE, and all get its result.
func (p *PE) changeHeap(name string, q request, work func(limit int) int64) (result int64, err error) {
	if err := p.Default.Quiet(); err != nil {
		return 0, err
	}
	q.limit = p.heap.limit
	err = p.World.comm.DoInternal(comm.Internal{
		Name: name, Data: comm.Raw(&q),
		Finish: func(g comm.Gathered) {
			first := *comm.Contribution[request](g, 0)
			for pe := range g.Size() {
				other := *comm.Contribution[request](g, pe)
				first.limit = min(first.limit, other.limit)
				if other.limit = first.limit; other != first {
					p.Rank.Fail(heapMismatch(g, pe, first, other))
				}
			}
			*g.Result() = work(first.limit)
		},
		Read: func(g comm.Gathered) error {
			result = *g.Result()
			return nil
		},
	})
	return result, err
}

func heapMismatch(g comm.Gathered, pe int, first, other request) error {
	problem := "ask the symmetric heap for different blocks"
	if first.old != other.old {
		problem = "give back different symmetric allocations"
	}
	mismatch := fault.New(fault.Other, "PE 0 and PE %d %s", pe, problem).Advise("Every PE must allocate and free the same sizes, in the same order.")
	mismatch.Parties = []finding.Side{g.Side(0, first.String()), g.Side(pe, other.String())}
	f := g.Blame(mismatch, "PEs "+problem, func(pe int) string { return comm.Contribution[request](g, pe).String() }).Finding(finding.Side{})
	f.Check = "collective-mismatch"
	return f
}

// Contents is what an allocation is promised to hold.
type Contents bool

// The contents. Both are zeros, unless a listener changes them.
const Zeroed, Unset Contents = false, true

// Alloc is collective, and gives size bytes. An alignment of 0 asks for the usual one.
// It gives nil if the heap is full, and for a size of 0, at which it waits for nobody.
func (p *PE) Alloc(size, alignment int, contents Contents) (unsafe.Pointer, error) {
	if alignment < 0 || alignment&(alignment-1) != 0 {
		return nil, p.misuse(fault.Arg, "asks for an alignment of %d, which is not a power of two", uint(alignment))
	}
	if size == 0 {
		return nil, nil
	}
	return p.allocate(request{size: size, alignment: max(alignment, gap)}, 0, contents)
}

// allocate counts credit bytes as free, since they are about to be.
func (p *PE) allocate(q request, credit int, contents Contents) (unsafe.Pointer, error) {
	const full, inOpenArena = 0, 1
	h, segment, page := &p.heap, p.Rank.Job.Segment, os.Getpagesize()
	packed, stride := q.size <= maxPacked && q.alignment <= page, arenaSize
	if !packed {
		stride = roundUp(q.size+gap, page)
	}
	result, err := p.changeHeap("allocate", q, func(limit int) int64 {
		switch {
		case q.size < 0 || q.size > limit-h.used+credit || max(q.size, q.alignment) > maxArena/p.Size():
			return full
		case packed && h.open != nil && roundUp(h.open.used, q.alignment)+q.size+gap <= arenaSize:
			return inOpenArena
		}
		at, err := segment.AllocData(stride * p.Size())
		if err != nil {
			return full
		}
		if packed && h.open != nil && h.open.live == 0 {
			p.release(h.open)
		}
		return int64(at)
	})
	if err != nil || result == full {
		return nil, err
	}
	a := h.open
	if result != inOpenArena {
		if a, err = p.newArena(shm.Offset(result), stride, q.alignment); err != nil {
			return nil, err
		}
	}
	if packed {
		h.open = a
	}
	base := p.carve(a, q, contents)
	if p.Rank.On.Allocated.Heard() { // a put must not come before its target's listener
		err = p.World.comm.DoInternal(comm.Internal{Name: "fill allocation"})
	}
	return base, err
}

func (p *PE) newArena(at shm.Offset, stride, alignment int) (a *arena, err error) {
	segment, own := p.Rank.Job.Segment, at+shm.Offset(p.Me()*stride)
	a = &arena{at: at, stride: stride, own: uintptr(segment.Pointer(own))}
	if alignment > os.Getpagesize() {
		a.view, a.own, err = mapAligned(segment, own, stride, alignment)
	}
	return a, err
}

func (p *PE) carve(a *arena, q request, contents Contents) unsafe.Pointer {
	h, offset := &p.heap, roundUp(a.used, q.alignment)
	a.used = offset + q.size + gap
	a.live++
	h.used += q.size
	h.serial++
	if h.arenas == nil {
		h.arenas = map[int]*arena{}
	}
	h.arenas[h.serial] = a
	o := object{start: a.own + uintptr(offset), size: q.size, stride: a.stride, at: a.at + shm.Offset(offset), serial: h.serial, site: p.Rank.Site()}
	o.first = uintptr(p.Rank.Job.Segment.Pointer(o.at))
	p.objects.insert(p.Rank, o)
	p.announceExposed(Range{o.start, o.start + uintptr(o.size)}, p.place(&o, p.Me()).Offset, o.serial)
	p.Rank.On.Allocated.Announce(p.allocationOf(&o, contents))
	return shm.Address(o.start)
}

func (p *PE) allocationOf(o *object, contents Contents) job.Allocation {
	return job.Allocation{Base: shm.Address(o.start), At: p.place(o, p.Me()).Offset, Size: o.size, Unset: contents == Unset}
}

func (p *PE) release(a *arena) { p.Rank.Job.Segment.Free(a.at, a.stride*p.Size()) }

// allocation is the one that starts at an address.
func (p *PE) allocation(address unsafe.Pointer) (object, error) {
	o := p.objectAt(uintptr(address))
	switch {
	case o == nil:
		return object{}, p.notSymmetric(uintptr(address), access{role: "block"})
	case o.serial == 0:
		return object{}, p.misuse(fault.Buffer, "gives %s to the symmetric heap, which it did not come from", p.globals.name(o.start))
	case o.start != uintptr(address):
		return object{}, p.misuse(fault.Buffer, "passes an address that is %s into an allocation, not its start", finding.Count(int(uintptr(address)-o.start), "byte")).
			With(p.side(o.site, "allocated it"))
	}
	return *o, nil
}

// Free is collective, and takes an allocation back. For nil it waits for nobody.
func (p *PE) Free(address unsafe.Pointer) error {
	if address == nil {
		return nil
	}
	o, err := p.allocation(address)
	if err != nil {
		return err
	}
	h := &p.heap
	a := h.arenas[o.serial]
	last := a.live == 1 && a != h.open
	_, err = p.changeHeap("free", request{old: o.serial}, func(int) int64 {
		if last {
			p.release(a)
		}
		return 0
	})
	if err != nil {
		return err
	}
	p.objects.remove(o.start)
	p.Rank.On.Unmapped.Announce(-int64(o.serial))
	p.Rank.On.Withdrawn.Announce(job.Region{Base: address, Size: o.size})
	p.Rank.On.Deallocated.Announce(p.allocationOf(&o, Unset))
	delete(h.arenas, o.serial)
	a.live--
	h.used -= o.size
	if len(h.freed) == remembered {
		h.freed = slices.Delete(h.freed, 0, 1)
	}
	h.freed = append(h.freed, freedObject{o, p.Rank.Site()})
	if last {
		return unmap(a.view)
	}
	p.discard(&o)
	return nil
}

// discard gives the whole pages of this PE's copy back to the system.
func (p *PE) discard(o *object) {
	page, own := os.Getpagesize(), int(o.at)+p.Me()*o.stride
	if from, to := roundUp(own, page), (own+o.size)&^(page-1); from < to {
		p.Rank.Job.Segment.Discard(shm.Offset(from), to-from)
	}
}

// Realloc is collective, and moves an allocation to one of another size. If the heap is full, it gives
// nil and leaves the old one.
func (p *PE) Realloc(address unsafe.Pointer, size int) (unsafe.Pointer, error) {
	switch {
	case address == nil:
		return p.Alloc(size, 0, Unset)
	case size == 0:
		return nil, p.Free(address)
	}
	old, err := p.allocation(address)
	if err != nil {
		return nil, err
	}
	moved, err := p.allocate(request{size: size, alignment: gap, old: old.serial}, old.size, Unset)
	if moved == nil {
		return nil, err
	}
	copy(unsafe.Slice((*byte)(moved), size), unsafe.Slice((*byte)(address), old.size))
	return moved, p.Free(address)
}

func roundUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

// Gap is the room that the heap leaves after each allocation, for a check of accesses that stray into it.
const Gap = gap
