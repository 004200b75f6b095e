package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// Histories know memory by position: its offset if it lies in the segment, since that may be mapped at
// several addresses, and otherwise its owner's address.
const inSegment = 1 << 63

func positionOf(place job.Place) uint64 {
	if place.Offset != 0 {
		return inSegment | uint64(place.Offset)
	}
	return uint64(place.Address)
}

// A region is memory of this rank that others can reach.
type region struct {
	span     // of addresses
	position uint64
	window   int64 // if it has a public copy
	name     func(offset int) (name string, start int)
}

func (r *region) positions() span { return span{r.position, r.position + r.end - r.start} }

func regionOf(m job.Region) region { return region{spanOf(m), positionOf(m.Place), m.Separate, m.Name} }

// clip appends the positions of those addresses that lie in the region.
func (r *region) clip(positions, addresses []span) []span {
	for _, s := range addresses[after(addresses, r.start):] {
		if s.start >= r.end {
			break
		}
		positions = append(positions, span{max(s.start, r.start) - r.start + r.position, min(s.end, r.end) - r.start + r.position})
	}
	return positions
}

func spanOf(m job.Region) span {
	return span{uint64(uintptr(m.Base)), uint64(uintptr(m.Base)) + uint64(m.Size)}
}

func (c *Checker) exposedRegion(m job.Region) {
	if m.Size > 0 {
		r := regionOf(m)
		c.forgetFrees(r) // an older window may have outlived its memory
		c.regions.Insert(uintptr(r.start), uintptr(r.end), r)
		c.filter(r.span, +1)
		if r.window != 0 {
			c.copied++
		}
	}
}

// WatchStack takes part of a stack that the rank's threads share.
func (c *Checker) WatchStack(frames Range) {
	start := uintptr(frames.Start)
	c.exposedRegion(job.Region{Base: shm.Address(start), Size: int(frames.End - frames.Start), Place: job.Place{Address: start}})
}

func (c *Checker) withdrawn(m job.Region) {
	s := spanOf(m)
	gone, found := c.regions.DeleteFunc(uintptr(s.start), func(r *region) bool { return r.span == s && r.window == m.Separate })
	if !found {
		return
	}
	if gone.window != 0 {
		c.copied--
	}
	c.forgetFrees(gone)
	c.forgetEnded(c.hidden(gone))
	c.filter(s, -1)
}

func (c *Checker) filter(s span, delta int) {
	if c.Filter != nil {
		c.Filter(uintptr(s.start), uintptr(s.end), delta)
	}
}

// regionAt gives the region that holds an address or, failing that, where the next one starts.
func (c *Checker) regionAt(address uint64) (r *region, next uint64) {
	if r = c.regions.Holding(uintptr(address)); r != nil {
		return r, 0
	}
	if _, later := c.regions.Around(uintptr(address)); later != nil {
		return nil, later.start
	}
	return nil, inSegment
}

// divide turns addresses into the positions that lie in regions, and the rest.
func (c *Checker) divide(addresses []span) (exposed, private []span) {
	exposed, private = c.exposed[:0], c.private[:0]
	var r *region
	var end uint64 // of that region, or of the gap
	for _, s := range addresses {
		for s.start < s.end {
			if s.start >= end {
				if r, end = c.regionAt(s.start); r != nil {
					end = r.end
				}
			}
			stop := max(min(end, s.end), s.start+1)
			if r == nil {
				private = append(private, span{s.start, stop})
			} else {
				exposed = append(exposed, span{s.start - r.start + r.position, stop - r.start + r.position})
			}
			s.start = stop
		}
	}
	c.exposed, c.private = exposed, private
	return tidy(exposed), private
}

// describe words what an access touches at a position, and gives the position that bytes count from.
func (c *Checker) describe(a *access, position uint64) (name string, base uint64) {
	regions := c.regions.Backward()
	switch {
	case a.transfer != nil:
		return a.transfer.Memory(), positionOf(a.transfer.Place)
	case a.mapping != nil:
		regions = slices.Values([]*region{a.mapping})
	}
	for r := range regions {
		if position-r.position < r.end-r.start && r.name != nil {
			name, start := r.name(int(position - r.position))
			return name, r.position + uint64(start)
		}
	}
	return "a buffer", 0
}

// runs lists the first size bytes of data, counted from a position. The list lasts until the next call.
func (c *Checker) runs(data datatype.Buffer, size int, from uint64) []span {
	spans := c.spans[:0]
	for offset, length := range data.RunsAt(0, size) {
		if len(spans) == maxSpans {
			break
		}
		spans = append(spans, span{from + uint64(offset), from + uint64(offset+length)})
	}
	c.spans = spans
	return tidy(spans)
}

func (c *Checker) addresses(b datatype.Buffer, size int) []span {
	return c.runs(b, size, uint64(uintptr(b.Base)))
}

// touch is an access to the rank's own memory that ends at once. Only where other ranks can reach is
// there any need to remember it.
func (c *Checker) touch(from source, addresses []span) {
	private := c.inExposed(from, addresses, func(a access) { c.enter(&a, true, true, c.actor().now()) })
	if len(c.inFlight) > 0 {
		c.enter(c.ownAccess(from, private), true, false, epoch{})
	}
}

// inExposed visits an access to the memory of each rank that the addresses lie in, as far as several ranks
// can reach that. It gives the addresses that the rank has not exposed.
func (c *Checker) inExposed(from source, addresses []span, visit func(access)) (private []span) {
	exposed, private := c.divide(addresses)
	if len(exposed) > 0 {
		visit(*c.ownAccess(from, exposed))
	}
	c.inCopied(from, addresses, visit)
	c.inOthers(from, private, visit)
	return private
}

// touchBuffer is a blocking call's use of the first size bytes of a buffer.
func (c *Checker) touchBuffer(site job.Site, b datatype.Buffer, size int, write bool) {
	if size > 0 && (!c.regions.Empty() || len(c.inFlight)+c.foreign > 0) {
		c.touch(source{rank: c.rank.ID, site: site, manner: local | mannerOf(write)}, c.addresses(b, size))
	}
}

// A Range is the addresses from Start up to End.
type Range struct{ Start, End uint64 }

// Plain takes loads or stores that one instruction of the program has made since its thread last synchronized.
func (c *Checker) Plain(pc uintptr, write bool, ranges []Range) {
	c.touch(c.instruction(pc, write), c.listOf(ranges))
}

func (c *Checker) instruction(pc uintptr, write bool) source {
	name := "load"
	if write {
		name = "store"
	}
	return source{rank: c.rank.ID, site: c.rank.SiteAt(name, pc), manner: plain | mannerOf(write)}
}

// listOf lasts until the next call, or that of runs.
func (c *Checker) listOf(ranges []Range) []span {
	c.spans = c.spans[:0]
	for _, r := range ranges {
		c.spans = append(c.spans, span{r.Start, r.End})
	}
	return tidy(c.spans)
}

func mannerOf(write bool) manner {
	if write {
		return writes
	}
	return 0
}
