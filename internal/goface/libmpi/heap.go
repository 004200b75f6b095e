//go:build mpi

package libmpi

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const (
	gap = 64 // the alignment of an allocation, and its least distance from the next
	// A library has room for few windows, so arenas grow with the heap.
	leastArena, usualArena = 1 << 20, 64 << 20
)

// An arena is a stretch of the heap, in a window that is always locked. It is filled once, so its memory is zero.
type arena struct {
	*Window
	shared     *Window // of the node, which holds the memory; the same as the other if there is one node
	used, live int
	issued     bool // since the last Quiet
}

// An object is one allocation.
type object struct {
	start uintptr
	size  int
	arena *arena
}

// heap is the same in every PE, since all make the same calls.
type heap struct {
	limit, used int
	arenas      []*arena // the last is being filled
	objects     []object // by address
}

func (h *heap) after(address uintptr) int {
	return sort.Search(len(h.objects), func(i int) bool { return h.objects[i].start > address })
}

// find gives the arena that holds symmetric memory, and the displacement there.
func (h *heap) find(b datatype.Buffer) (*arena, int, error) {
	address := uintptr(b.Base)
	_, size := b.Span()
	if i := h.after(address) - 1; i >= 0 && address+uintptr(size) <= h.objects[i].start+uintptr(h.objects[i].size) {
		a := h.objects[i].arena
		return a, int(address - uintptr(a.base)), nil
	}
	return nil, 0, fault.New(fault.Buffer, "the %d bytes at %#x are not within one allocation of the symmetric heap", size, address)
}

// agree is a barrier at which all PEs must bring the same number.
func (p *PE) agree(number int) error {
	if err := p.Default.Quiet(); err != nil {
		return err
	}
	all, err := p.World.comm.gather(number)
	if err == nil && slices.Min(all) != slices.Max(all) {
		return fault.New(fault.Other, "PEs change the symmetric heap differently").Advise("Every PE must allocate and free the same sizes, in the same order.")
	}
	return err
}

func (p *PE) Alloc(size, _ int, _ symmetric.Contents) (unsafe.Pointer, error) {
	if err := p.agree(size); err != nil || size > p.limit-p.used {
		return nil, err
	}
	padded := size + gap + -size&(gap-1)
	if n := len(p.arenas); n == 0 || p.arenas[n-1].used+padded > p.arenas[n-1].sizes[0] {
		if err := p.addArena(max(padded, min(max(p.used, leastArena), usualArena))); err != nil {
			return nil, err
		}
	}
	a := p.arenas[len(p.arenas)-1]
	base := unsafe.Add(a.base, a.used)
	a.used, a.live, p.used = a.used+padded, a.live+1, p.used+size
	p.objects = slices.Insert(p.objects, p.after(uintptr(base)), object{uintptr(base), size, a})
	return base, nil
}

func (p *PE) addArena(size int) (err error) {
	a := new(arena)
	a.shared, err = AllocateShared(p.Shared.comm, size, 1, nil)
	if a.Window = a.shared; p.Shared.Size() < p.World.Size() {
		if failed, _ := p.World.comm.gather(int(flag(err != nil))); slices.Max(failed) > 0 {
			return cmp.Or(err, error(fault.Failed(fault.NoMem, "another node has no room for %d bytes", size)))
		}
		a.Window, err = Create(p.World.comm, a.base, size, 1, nil)
	}
	if err != nil {
		return err
	}
	p.arenas = append(p.arenas, a)
	return cmp.Or(a.LockAll(rma.NoCheck), p.trim())
}

// trim frees the arenas that are empty, and will stay so.
func (p *PE) trim() (err error) {
	for i := len(p.arenas) - 2; i >= 0 && err == nil; i-- {
		if a := p.arenas[i]; a.live == 0 {
			p.arenas = slices.Delete(p.arenas, i, i+1)
			if err = a.close(); err == nil && a.shared != a.Window {
				err = a.shared.Free()
			}
		}
	}
	return err
}

func (p *PE) Free(address unsafe.Pointer) error {
	if address == nil {
		return nil
	}
	i := p.after(uintptr(address)) - 1
	if i < 0 || p.objects[i].start != uintptr(address) {
		return fault.New(fault.Buffer, "%p is not the start of an allocation of the symmetric heap", address)
	}
	o := p.objects[i]
	if err := p.agree(-o.size); err != nil {
		return err
	}
	p.objects, p.used = slices.Delete(p.objects, i, i+1), p.used-o.size
	o.arena.live--
	return p.trim()
}

func (t *Team) CheckRemote(b datatype.Buffer, pe int) error {
	_, _, err := t.aim(b, pe)
	return err
}

// aim locates the remote side of an operation. One that is empty has no arena.
func (t *Team) aim(b datatype.Buffer, pe int) (a *arena, at rma.Target, err error) {
	if !t.has(pe) {
		return nil, at, fault.New(fault.Rank, "there is no PE %d in a team of %d", pe, t.Size())
	}
	if at = (rma.Target{Rank: t.inWorld[pe], Count: b.Count, Type: b.Type}); b.Size() > 0 {
		a, at.Displacement, err = t.pe.find(b)
	}
	return a, at, err
}

func (t *Team) Pointer(address unsafe.Pointer, pe int) unsafe.Pointer {
	a, at, _ := t.aim(datatype.Buffer{Base: address, Count: 1, Type: datatype.Byte}, pe)
	neighbour := t.Translate(pe, t.pe.Shared)
	if a == nil || neighbour == symmetric.None {
		return nil
	}
	base, _, _, _ := a.shared.SharedQuery(neighbour)
	return unsafe.Add(base, at.Displacement)
}
