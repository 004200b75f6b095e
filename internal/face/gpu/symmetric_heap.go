package gpu

import (
	"math/bits"
	"syscall"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Programs commit three mistakes with the heap that hardware forgives. A plain run forgives them too,
// and -race, -seed and -explore do not.
//
// They reach a little past an allocation, into the padding that rocSHMEM's allocator leaves. So allocations
// are padded here too, and reaching into that is a warning.
//
// They clear an allocation and let other PEs write to it with no barrier in between, which works where all
// PEs have a core and a store is far quicker than a put. So an operation on another PE waits, for a bounded
// time, until that PE has made its next call after the allocation.
//
// They copy out what the kernels of other PEs put there as soon as their own kernel has ended, which works where
// the GPUs run side by side. So within the same time such a copy waits until all PEs have ended as many kernels.

const (
	granule   = 128 // as in rocSHMEM
	headStart = 250 * time.Millisecond
)

const paddingCheck = "padding"

func padding(bytes int) int { return -bytes & (granule - 1) }

// A heap is the symmetric heap as rocSHMEM shows it.
type heap struct {
	pads bool

	allocations int64
	movedOn     *shm.Word // symmetric: the allocations after which the PE has made another call
	allocator   int       // the thread that has yet to make that call, or 0
	waitUntil   time.Time // zero when there is nobody to wait for
	kernels     *shm.Word // symmetric: those that have ended since the last allocation
}

func (c *call) openHeap(p *symmetric.PE) {
	words, err := p.Alloc(shm.SizeOf[shm.Word](2), 0, symmetric.Zeroed)
	c.check(err)
	c.symmetricHeap = heap{pads: !c.rank.Job.Strict() || c.rank.Job.Allowed(paddingCheck), movedOn: &(*[2]shm.Word)(words)[0], kernels: &(*[2]shm.Word)(words)[1]}
}

// Advance notes that this PE has moved on from its last allocation.
func (h *heap) Advance() {
	if h.allocator != 0 && h.allocator == syscall.Gettid() {
		h.allocator = 0
		h.movedOn.Store(h.allocations)
	}
}

func (c *call) allocateSymmetric(bytes int) uint64 { return c.allocateAligned(granule, bytes) }

func (c *call) allocateArray(count, size int) uint64 {
	high, bytes := bits.Mul64(uint64(count), uint64(size))
	if high != 0 {
		return c.requireStarted()
	}
	return c.allocateFilled(granule, int(bytes), symmetric.Zeroed)
}

func (c *call) allocateAligned(alignment, bytes int) uint64 {
	return c.allocateFilled(alignment, bytes, symmetric.Contents(c.beginsUnset()))
}

func (c *call) allocateFilled(alignment, bytes int, contents symmetric.Contents) uint64 {
	if alignment > 0 && granule%alignment == 0 {
		alignment = granule
	}
	c.pe()
	h, padded := &c.symmetricHeap, bytes
	h.kernels.Store(0)
	if h.pads && bytes > 0 {
		padded = max(bytes, bytes+padding(bytes)) // which may overflow
	}
	base, err := c.pe().Alloc(padded, alignment, contents)
	c.check(err)
	if base == nil {
		return 0
	}
	c.track(device.Allocation{Base: base, Bytes: bytes, Kind: device.Symmetric})
	if !c.rank.Job.Strict() {
		h.allocations++
		h.allocator, h.waitUntil = syscall.Gettid(), time.Now().Add(headStart)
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

// approach comes before each operation on the bytes at an address of a PE. The engine refuses what is wrong.
func (c *call) approach(ctx *symmetric.Context, address unsafe.Pointer, bytes, pe int) {
	h := &c.symmetricHeap
	if h.pads {
		c.checkPadding(address, bytes)
	}
	if h.waitUntil.IsZero() {
		return
	}
	h.Advance()
	target := ctx.Team.Translate(pe, c.self.World)
	theirs := (*shm.Word)(c.self.Reach(unsafe.Pointer(h.movedOn), target))
	for theirs != nil && target != c.self.Me() && theirs.Load() < h.allocations && time.Now().Before(h.waitUntil) {
		c.rank.Poll(func() bool { return false })
	}
	if time.Now().After(h.waitUntil) {
		h.waitUntil = time.Time{}
	}
}

// outwaitKernels comes before a copy from an address.
func (st *State) outwaitKernels(source unsafe.Pointer) {
	h := &st.symmetricHeap
	if a, known := st.gpu.Find(source); !known || a.Kind != device.Symmetric || st.self == nil || h.waitUntil.IsZero() {
		return
	}
	for pe := range st.self.Size() {
		theirs := (*shm.Word)(st.self.Reach(unsafe.Pointer(h.kernels), pe))
		for theirs != nil && theirs.Load() < h.kernels.Load() && time.Now().Before(h.waitUntil) {
			st.rank.Poll(func() bool { return false })
		}
	}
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
	return uint64(uintptr(c.pe().World.Pointer(address, pe)))
}
