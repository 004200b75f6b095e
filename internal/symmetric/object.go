package symmetric

import (
	"sort"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/shm"
)

// An object is one allocation or one global variable. A face in C reads the first four fields.
type object struct {
	start  uintptr // of this PE's copy
	size   int
	first  uintptr // where this process sees the copy of PE 0
	stride int

	at     shm.Offset // of the copy of PE 0; 0 for a constant, which is the same everywhere
	serial int        // counts allocations from 1; 0 for a variable
	site   job.Site
}

func (o *object) holds(address uintptr) bool { return address-o.start < uintptr(o.size) }

// A Directory lets a face in C search the objects while another thread changes them.
type Directory struct {
	version shm.Word // odd during a change
	objects uintptr
	count   int
}

// objectTable is sorted by address. It lies in the segment, and a table that is outgrown is never
// freed, because C may still be reading it.
type objectTable struct {
	list      []object
	recent    int
	directory *Directory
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
		count, i := len(t.list), t.after(o.start)
		if count == cap(t.list) {
			room := max(2*count, 4)
			t.list = append(shm.Slice[object](r.Job.Segment, r.Alloc(shm.SizeOf[object](room)), room)[:0], t.list...)
		}
		t.list = t.list[:count+1]
		copy(t.list[i+1:], t.list[i:])
		t.list[i] = o
	})
}

func (t *objectTable) remove(start uintptr) {
	t.change(func() {
		i := t.after(start)
		t.list = append(t.list[:i-1], t.list[i:]...)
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

// An access says how an operation uses a symmetric argument.
type access struct {
	role               string
	writes, collective bool
}

var (
	asDestination = access{role: "destination", writes: true}
	asSource      = access{role: "source"}
	asTarget      = access{role: "target", writes: true}
	asSignal      = access{role: "signal", writes: true}
	asLock        = access{role: "lock", writes: true}
	asVariable    = access{role: "variable"}
	asWorkArray   = access{role: "pSync array", writes: true}

	asResult       = access{role: "destination", writes: true, collective: true}
	asContribution = access{role: "source", collective: true}
)

// check gives the object that holds all of a buffer, which must not be empty. A collective may get none.
func (p *PE) check(b datatype.Buffer, use access) (*object, error) {
	address := uintptr(b.Base)
	o := p.objectAt(address)
	switch {
	case b.Count < 0 || !b.Type.Fits(b.Count):
		return nil, p.misuse(fault.Count, "passes a count of %d, which no memory can hold", b.Count)
	case o == nil:
		return nil, p.notSymmetric(address, use)
	case use.writes && o.at == 0:
		return nil, p.misuse(fault.Buffer, "passes a %s that is constant", use.role)
	}
	offset := int(address - o.start)
	if lo, hi := b.Span(); lo < -offset || hi > o.size-offset {
		return nil, p.outside(o, use, offset+lo, offset+hi)
	}
	return o, nil
}

func (p *PE) outside(o *object, use access, lo, hi int) error {
	const advice = "An operation must stay inside one symmetric object. Counts and strides are in elements."
	size := finding.Count(o.size, "byte")
	if o.serial == 0 {
		return p.misuse(fault.RMARange, "passes a %s that runs past %s: bytes %d..%d of %s", use.role, p.globals.name(o.start), lo, hi-1, size).Advise(advice)
	}
	return p.misuse(fault.RMARange, "passes a %s that runs past its allocation: bytes %d..%d of %s", use.role, lo, hi-1, size).
		With(p.side(o.site, "allocated it")).Advise(advice)
}

func (p *PE) notSymmetric(address uintptr, use access) error {
	if address == 0 {
		return p.null(use.role)
	}
	if f := p.heap.freedAt(address); f != nil {
		return p.misuse(fault.Buffer, "passes a %s that was already freed", use.role).
			With(p.side(f.site, "allocated it")).With(p.side(f.freed, "freed it"))
	}
	if i := p.objects.after(address) - 1; i >= 0 {
		if o := &p.objects.list[i]; o.serial != 0 && address-o.start < uintptr(o.size+gap) {
			return p.outside(o, use, int(address-o.start), int(address-o.start)+1)
		}
	}
	advice := "Only memory from the symmetric heap is symmetric."
	if p.globals != nil {
		advice = "Only the symmetric heap and the executable's global and static variables are symmetric: not the stack, and not malloc's memory."
	}
	err := p.misuse(fault.Buffer, "passes a %s that is not symmetric, at %#x", use.role, address).Advise(advice)
	switch {
	case !use.collective:
		return err
	case !p.Rank.Job.Allowed(privateBuffer):
		return err.Advise(advice + " To go on past this in a collective, pass -allow " + privateBuffer + ".")
	}
	p.Rank.Warn(privateBuffer, func() error { return err })
	return nil
}

// privateBuffer names the check that a collective's memory is symmetric. The engine can do without.
const privateBuffer = "private-buffer"

// isNull is also true of an element or a field of a null pointer.
func isNull(address unsafe.Pointer) bool { return uintptr(address) < 4096 }

func (p *PE) null(role string) error {
	return p.misuse(fault.Buffer, "passes a null pointer as the %s", role)
}

func (p *PE) side(site job.Site, detail string) finding.Side {
	return p.Rank.Job.Side(p.Rank.ID, site, detail)
}

// checkWords is check for elements that are read or changed atomically.
func (p *PE) checkWords(b datatype.Buffer, use access) (*object, error) {
	o, err := p.check(b, use)
	if size := uintptr(b.Type.Size()); err == nil && uintptr(b.Base)&(size-1) != 0 {
		return nil, p.misuse(fault.Buffer, "passes a misaligned %s: %#x is not a multiple of %d", use.role, uintptr(b.Base), size).
			Advise("An atomic operation, a wait and a lock need an address that is aligned to the size of the type.")
	}
	return o, err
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

// CheckRemote refuses memory that is not symmetric, and a PE that is not in the team.
func (t *Team) CheckRemote(b datatype.Buffer, pe int) error {
	if !t.has(pe) {
		return t.noSuchPE("names", pe)
	}
	if b.Count == 0 {
		return nil
	}
	_, err := t.pe.check(b, asTarget)
	return err
}
