package symmetric

import (
	"fmt"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// What the race checker is told of symmetric memory.

func (p *PE) nameOf(o *object) string {
	if o.serial == 0 {
		return p.globals.name(o.start)
	}
	_, place := p.Rank.Job.Describe(o.site)
	return fmt.Sprintf("the symmetric memory from %s", finding.BaseName(place))
}

func (p *PE) watch(extent Range, at shm.Offset) {
	if p.checker != nil {
		p.checker.Watch(shm.Address(extent.Start), extent.size(), job.Place{Offset: at}, func(offset int) (string, int) {
			o := p.objectAt(extent.Start + uintptr(offset))
			return p.nameOf(o), int(o.start - extent.Start)
		})
	}
}

// touch is for a collective's buffer that no transfer or message has shown.
func (p *PE) touch(b datatype.Buffer, write bool) {
	if p.checker != nil {
		p.checker.Touch(p.Rank.Site(), b, b.Size(), write)
	}
}

// observe follows a read by which the PE may learn what others have done.
func (p *PE) observe(address unsafe.Pointer, size int) {
	if o := p.objectAt(uintptr(address)); o != nil {
		p.checker.Observe(p.place(o, p.Me()), int(offsetIn(o, address)), size)
	}
}

// overlookContexts has a barrier count as a quiet on every context, for the race checker alone. The
// standard promises that for the default context only, but many programs rely on it. A seeded run that
// still holds a transfer back reports them.
func (p *PE) overlookContexts() {
	if p.checker != nil {
		for _, c := range p.contexts {
			c.queue.Overlook()
		}
	}
}

// Flagged tells the race checker that the program has read its own symmetric memory as a flag, with a
// kernel's atomic or a volatile load. Like a wait, it has then seen what wrote there.
func (p *PE) Flagged(address unsafe.Pointer, size int) {
	if p.checker != nil {
		p.observe(address, size)
	}
}
