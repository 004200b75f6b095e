package kernel

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// BoundsCheck is the name of the check of where an access goes.
const BoundsCheck = "device-memory"

// reportStray takes an access that is not all within a region. That in which it begins, or a shared variable near it, may be known.
func (l *Launch) reportStray(b *block, s *site, a *Action, r *region) {
	j, by, size := l.rank.Job, party{s, b, int(a.Thread)}, uintptr(a.Size)
	if s.excused || l.IsGo || j.Allowed(BoundsCheck) || r != nil && r.allocation.Kind == device.Registered || l.sharesPageWithRegistered(a.Address) {
		return
	}
	f := &finding.Finding{Kind: finding.Misuse, Check: BoundsCheck}
	if r == nil {
		r = l.freedAt(a.Address)
	}
	const nullPages = 64 << 10
	if r == nil && a.Address >= nullPages {
		r = l.nearest(a.Address)
	}
	name := l.kernel.Name
	switch {
	case r == nil && a.Address < nullPages:
		r = &region{}
		f.Headline = fmt.Sprintf("kernel %s uses a null pointer, at %#x", name, a.Address)
		f.Advice = []string{"Allocate the memory before the launch, and check that the allocation succeeds."}
	case r == nil:
		argument := l.argumentBefore(a.Address)
		r = &region{Memory: Memory{Start: a.Address}}
		if f.Headline = fmt.Sprintf("kernel %s uses memory that is not the device's, at %#x", name, a.Address); argument.Name != "" {
			f.Headline = fmt.Sprintf("kernel %s uses the host's memory, through its argument %s", name, argument.Name)
			r.Start = argument.Address
		}
		f.Advice = []string{l.program.Spell("A kernel cannot reach ordinary host memory. Copy the data to memory from hipMalloc, or allocate it with hipMallocManaged or hipHostMalloc.")}
	case r.freedBy != 0:
		f.Headline = fmt.Sprintf("kernel %s uses %s, which has been freed", name, l.describe(r, a.Address-r.Start, by))
		f.Advice = []string{"Free it only after the last kernel that uses it."}
	default:
		distance := finding.Count(int(a.Address+size-r.end()), "byte") + " past"
		if a.Address < r.Start {
			distance = finding.Count(int(r.Start-a.Address), "byte") + " before"
		}
		what := "an allocation of " + finding.Count(int(r.Size), "byte")
		f.Advice = []string{"If the grid has more threads than there are elements, compare each thread's index with their number."}
		if r.kind == shared || r.kind == static {
			what = l.describe(r, 0) + ", of " + finding.Count(int(r.Size), "byte")
		}
		if r.kind == shared {
			f.Advice = []string{"Make it large enough for every thread of a block, and any halo. The size of an extern array is the launch's third argument."}
		}
		f.Headline = fmt.Sprintf("kernel %s reaches %s %s", name, distance, what)
	}
	f.Sides = append([]finding.Side{l.side(by, r, a.Address-r.Start, size)}, l.background(r, by)...)
	if r.freedBy != 0 {
		f.Sides = append(f.Sides, j.Side(l.rank.ID, r.freedBy, "freed it"))
	}
	if s.excused = j.Passes(f.Check, f.Sides...); !s.excused {
		l.Conclude()
		f.SayHowToPass()
		l.rank.Fail(f)
	}
}

// sharesPageWithRegistered is true of memory that hardware reaches, since it maps whole pages.
func (c *regions) sharesPageWithRegistered(address uintptr) bool {
	page := address &^ (pageSize - 1)
	for r := range c.live.Overlapping(page, page+pageSize) {
		if (*r).allocation.Kind == device.Registered {
			return true
		}
	}
	return false
}

// argumentBefore finds a pointer to the host's memory from which an address may have been reached.
func (l *Launch) argumentBefore(address uintptr) (best Argument) {
	const farthest = 1 << 30
	for _, a := range l.Arguments {
		if a.Address > best.Address && address-a.Address < farthest && l.lastIn(a.Address-1, max(address, a.Address+1)) == nil {
			best = a
		}
	}
	return best
}

// nearest finds the allocation that an access has strayed from. One that the kernel was passed goes first.
func (l *Launch) nearest(address uintptr) (best *region) {
	const near, nearIfPassed = 64 << 10, 1 << 30
	if l.argumentBefore(address).Name != "" {
		return nil
	}
	var least uintptr
	consider := func(r *region, limit uintptr) {
		if r == nil || r.kind == unchecked {
			return
		}
		distance := address - r.end()
		if address < r.Start {
			distance = r.Start - address
		}
		if distance < limit && (best == nil || distance < least) {
			best, least = r, distance
		}
	}
	for _, a := range l.Arguments {
		consider(l.regionAt(a.Address), nearIfPassed)
	}
	before, after := l.live.Around(address)
	for _, r := range [...]**region{before, after} {
		if r != nil && (best == nil || least >= near) {
			limit := uintptr(near)
			if (*r).kind == fromKernel { // which lies among the host's blocks
				limit = 16
			}
			consider(*r, limit)
		}
	}
	return best
}
