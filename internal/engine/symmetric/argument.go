package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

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
	if !use.collective {
		return err
	}
	p.Rank.FailUnlessAllowed(privateBuffer, func() error { return err })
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

func wordAt(address unsafe.Pointer, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: address, Count: 1, Type: t}
}
