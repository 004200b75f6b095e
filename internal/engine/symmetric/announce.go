package symmetric

import (
	"fmt"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

func (p *PE) nameOf(o *object) string {
	if o.serial == 0 {
		return p.globals.name(o.start)
	}
	_, place := p.Rank.Job.Describe(o.site)
	return fmt.Sprintf("the symmetric memory from %s", finding.BaseName(place))
}

// announceExposed is for an allocation, or for all variables, whose serial is 0.
func (p *PE) announceExposed(extent Range, at shm.Offset, serial int) {
	if !p.Rank.On.Exposed.Heard() {
		return
	}
	place := job.Place{Owner: p.Rank.ID, Offset: at}
	region := job.Region{Base: shm.Address(extent.Start), Size: extent.size(), Place: place, Name: func(offset int) (string, int) {
		o := p.objectAt(extent.Start + uintptr(offset))
		return p.nameOf(o), int(o.start - extent.Start)
	}}
	p.Rank.On.Exposed(region)
	p.Rank.On.Mapped.Announce(job.Mapping{Region: region, Object: -int64(serial)}) // any PE may take a pointer to it
}

// Mapped announces that the program's own code has been given a Pointer.
func (t *Team) Mapped(address unsafe.Pointer, pe int) {
	p := t.pe
	if !p.Rank.On.Mapped.Heard() || t.Pointer(address, pe) == nil {
		return
	}
	o := *p.objectAt(uintptr(address))
	if place := p.place(&o, t.worldNumber(pe)); place.Owner != p.Rank.ID {
		name := func(int) (string, int) { return p.nameOf(&o), 0 }
		region := job.Region{Base: t.Pointer(shm.Address(o.start), pe), Size: o.size, Place: place, Name: name}
		p.Rank.On.Mapped(job.Mapping{Region: region, Object: -int64(o.serial)})
	}
}

// announceUse is for a collective's buffer that no transfer or message has shown.
func (p *PE) announceUse(b datatype.Buffer, write bool) {
	if p.Rank.On.Used.Heard() {
		p.Rank.On.Used(job.Use{Site: p.Rank.Site(), Buffer: b, Write: write})
	}
}

// overlookContexts has a barrier count as a quiet on every context, for the listeners alone. The
// standard promises that for the default context only, but many programs rely on it. A seeded run that
// still holds a transfer back reports them.
func (p *PE) overlookContexts() {
	if p.Rank.On.Overlooked.Heard() {
		for _, c := range p.contexts {
			c.queue.Overlook()
		}
	}
}

// Flagged announces that the program has read its own symmetric memory as a flag: in a wait, with a
// kernel's atomic or with a volatile load. It has then seen what wrote there.
func (p *PE) Flagged(address unsafe.Pointer, size int) {
	if o := p.objectAt(uintptr(address)); o != nil {
		p.Rank.On.FlagRead.Announce(job.Flag{Place: p.place(o, p.Me()), Displacement: int(offsetIn(o, address)), Size: size})
	}
}
