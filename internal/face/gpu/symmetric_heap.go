package gpu

import (
	"math/bits"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Programs reach a little past an allocation, into the padding that rocSHMEM's allocator leaves. So in a plain run
// allocations are padded here too, and reaching into that is a warning.
const granule = 128 // as in rocSHMEM

const paddingCheck = "padding"

func padding(bytes int) int { return -bytes & (granule - 1) }

// A heap is the symmetric heap as rocSHMEM shows it.
type heap struct {
	pads bool
	headStart
}

func (c *call) openHeap(p *symmetric.PE) {
	words, err := p.Alloc(shm.SizeOf[progress](1), 0, symmetric.Zeroed)
	c.check(err)
	j := c.rank.Job
	c.symmetricHeap = heap{!j.Strict() || j.Allowed(paddingCheck), headStart{progress: (*progress)(words), segment: j.Segment}}
}

func (c *call) allocateSymmetric(bytes int) uint64 { return c.allocateAligned(granule, bytes) }

func (c *call) allocateArray(count, size int) uint64 {
	high, bytes := bits.Mul64(uint64(count), uint64(size))
	if high != 0 {
		return c.requireStarted()
	}
	return c.allocateFilled(granule, int(bytes), true)
}

func (c *call) allocateAligned(alignment, bytes int) uint64 {
	return c.allocateFilled(alignment, bytes, false)
}

func (c *call) allocateFilled(alignment, bytes int, cleared bool) uint64 {
	if alignment > 0 && granule%alignment == 0 {
		alignment = granule
	}
	c.pe()
	h, padded := &c.symmetricHeap, bytes
	if bytes != 0 {
		h.beforeAllocation()
	}
	if h.pads && bytes > 0 {
		padded = max(bytes, bytes+padding(bytes)) // which may overflow
	}
	base, err := c.pe().Alloc(padded, alignment, symmetric.Contents(!cleared && c.beginsUnset()))
	c.check(err)
	if base == nil {
		return 0
	}
	c.track(device.Allocation{Base: base, Bytes: bytes, Kind: device.Symmetric})
	if !c.rank.Job.Strict() {
		h.afterAllocation(base, cleared)
	}
	return uint64(uintptr(base))
}

func (c *call) freeSymmetric(base unsafe.Pointer) uint64 {
	p := c.pe()
	if a, found := c.startingAt(base, device.Symmetric); found {
		c.forget(a)
	}
	c.check(p.Free(base))
	return 0
}

func (c *call) checkPadding(address unsafe.Pointer, bytes int) {
	a, found := c.gpu.Find(unsafe.Add(address, -int(uintptr(address)%granule)))
	over := bytes - a.Room(address)
	if !found || a.Kind != device.Symmetric || over <= 0 {
		return
	}
	overrun := func() error {
		return c.located(fault.New(fault.RMARange, "PE %d reaches %s past an allocation of %s",
			c.self.Me(), finding.Count(over, "byte"), finding.Count(a.Bytes, "byte")).
			With(c.rank.Job.Side(c.rank.ID, a.Site, "allocated it")).Advise("An operation must stay inside one symmetric object."))
	}
	if over > padding(a.Bytes) {
		c.rank.Fail(overrun())
	}
	c.rank.Warn(paddingCheck, overrun)
}

func (c *call) directPointer(address unsafe.Pointer, pe int) uint64 {
	c.pe().World.Mapped(address, pe)
	return uint64(uintptr(c.self.World.Pointer(address, pe)))
}
