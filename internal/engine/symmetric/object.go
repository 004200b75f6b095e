package symmetric

import (
	"slices"
	"sort"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// An object is one allocation or one global variable.
type object struct { //c:shmem
	start  uintptr // of this PE's copy
	size   int     `c:"size_t"`
	first  uintptr `c:"char *"` // where this process sees the copy of PE 0
	stride int     // 0 for a constant

	at     shm.Offset // of the copy of PE 0; 0 for a constant, which is the same everywhere
	serial int        // counts allocations from 1; 0 for a variable
	site   job.Site
}

func (o *object) holds(address uintptr) bool { return address-o.start < uintptr(o.size) }

// A Directory lets a face in C search the objects while another thread changes them.
type Directory struct { //c:shmem
	version shm.Word `c:"uint64_t"` // odd during a change
	objects uintptr  `c:"const struct object *"`
	count   int
}

// objectTable is sorted by address. It lies in the segment, and a table that is outgrown is never
// freed, because C may still be reading it. Empty entries spare most changes a move of all that follow.
type objectTable struct {
	list          []object
	recent, empty int
	directory     *Directory
}

// after is the index of the first object that starts past an address.
func (t *objectTable) after(address uintptr) int {
	return sort.Search(len(t.list), func(i int) bool { return t.list[i].start > address })
}

// find gives the object that holds an address. The pointer lasts until the table changes.
func (t *objectTable) find(address uintptr) *object {
	if t.recent < len(t.list) && t.list[t.recent].holds(address) {
		return &t.list[t.recent]
	}
	if i := t.after(address) - 1; i >= 0 && t.list[i].holds(address) {
		t.recent = i
		return &t.list[i]
	}
	return nil
}

func (t *objectTable) insert(r *job.Rank, o object) {
	t.change(func() {
		i := t.after(o.start)
		if i > 0 && t.list[i-1].isEmpty() {
			i--
		} else if i == len(t.list) || !t.list[i].isEmpty() {
			t.makeRoom(r, i)
		}
		t.list[i] = o
		t.empty--
		// An empty entry within the object would hide it.
		end, next := o.start+uintptr(o.size+gap), i+1
		for ; next < len(t.list) && t.list[next].start < end; next++ {
			if !t.list[next].isEmpty() {
				end = t.list[next].start
				break
			}
		}
		for i++; i < next; i++ {
			t.list[i].start = end
		}
	})
}

func (o *object) isEmpty() bool { return o.first == 0 && o.size == 0 }

// makeRoom opens the more entries the more it has to move, since the next objects will follow this one.
func (t *objectTable) makeRoom(r *job.Rank, at int) {
	count := len(t.list)
	added := 1 + (count-at)/8
	if count+added > cap(t.list) {
		room := max(2*count, 4)
		t.list = append(shm.Slice[object](r.Job.Segment, r.Alloc(shm.SizeOf[object](room)), room)[:0], t.list...)
	}
	t.list, t.empty = t.list[:count+added], t.empty+added
	copy(t.list[at+added:], t.list[at:])
	for i := at + 1; i < at+added; i++ {
		t.list[i] = object{start: t.list[at+added].start}
	}
}

func (t *objectTable) remove(start uintptr) {
	t.change(func() {
		t.list[t.after(start)-1] = object{start: start}
		if t.empty++; 2*t.empty > len(t.list) {
			t.list, t.empty = slices.DeleteFunc(t.list, func(o object) bool { return o.isEmpty() }), 0
		}
	})
}

func (t *objectTable) change(edit func()) {
	d := t.directory
	if d == nil {
		edit()
		return
	}
	d.version.Add(1)
	edit()
	d.objects = uintptr(unsafe.Pointer(unsafe.SliceData(t.list)))
	d.version.Add(0) // a reader that sees the new count must see the new table
	d.count = len(t.list)
	d.version.Add(1)
}

// Publish keeps d up to date from now on.
func (p *PE) Publish(d *Directory) {
	p.objects.directory = d
	p.objects.change(func() {})
}

func (p *PE) objectAt(address uintptr) *object {
	if o := p.objects.find(address); o != nil || p.globals == nil {
		return o
	}
	return p.globalAt(address)
}

// place says where an object lies on the PE with this number in the world team.
func (p *PE) place(o *object, pe int) job.Place {
	if o.at == 0 {
		return job.Place{Owner: p.Rank.ID, Address: o.start}
	}
	return job.Place{Owner: p.World.comm.Peer(pe), Offset: o.at + shm.Offset(pe*o.stride)}
}

// Reach gives the address, in this process, of another PE's copy of a symmetric byte, whatever its node.
// It is nil if there is no such PE or the address is not symmetric.
func (p *PE) Reach(address unsafe.Pointer, pe int) unsafe.Pointer {
	o := p.objectAt(uintptr(address))
	switch {
	case o == nil || pe < 0 || pe >= p.Size():
		return nil
	case pe == p.Me():
		return address
	}
	return shm.Address(o.first + uintptr(pe*o.stride) + (uintptr(address) - o.start))
}

// Pointer is Reach for the program, which may have it only for a PE of the team on its own pretend node.
func (t *Team) Pointer(address unsafe.Pointer, pe int) unsafe.Pointer {
	if r := t.pe.Rank; !t.has(pe) || r.Job.Node(t.comm.Peer(pe)) != r.Job.Node(r.ID) {
		return nil
	}
	return t.pe.Reach(address, t.worldNumber(pe))
}

func offsetIn(o *object, address unsafe.Pointer) shm.Offset {
	return shm.Offset(uintptr(address) - o.start)
}
