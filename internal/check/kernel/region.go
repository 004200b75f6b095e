package kernel

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// Memory is a variable, or some bytes that kernels may use as they like.
type Memory struct {
	Start, Size uintptr
	Name        string // empty if it is not to be checked
}

func (m Memory) end() uintptr { return m.Start + m.Size }

func (m Memory) holds(address uintptr) bool { return address-m.Start < m.Size }

type regionKind uint8

const (
	allocated  regionKind = iota // by the runtime
	fromKernel                   // by malloc or new
	static
	shared
	exposed // to other ranks, and no allocation of the device's
	unchecked
)

// A region is memory that kernels can reach.
type region struct {
	Memory
	kind        regionKind
	allocation  device.Allocation
	freedBy     job.Site
	hostAtomics bool      // the host has written flags in it
	shadow      *shadow   // nil for a shared variable that all blocks have at one address,
	spare       []*shadow // which has one for each
}

func (r *region) isShared() bool { return r != nil && r.kind == shared }

func (r *region) isOpenToHost() bool {
	return r != nil && r.kind == allocated && r.allocation.Kind != device.Private
}

// FreedKept is how many freed allocations are remembered. A face should not use their addresses again meanwhile.
const FreedKept = 256

type regions struct {
	live  ordered.Tree[*region] // no two overlap
	freed []*region             // the latest
}

func (c *regions) regionAt(address uintptr) *region { return c.lastIn(address, address+1) }

func (c *regions) lastIn(start, end uintptr) *region {
	if r := c.live.Last(start, end); r != nil {
		return *r
	}
	return nil
}

func (c *regions) overlaps(m Memory) bool { return c.lastIn(m.Start, m.end()) != nil }

// insert replaces the regions that the new one overlaps.
func (c *Checker) insert(r *region) {
	if r.kind != unchecked {
		r.shadow = newShadow(r.Size)
	}
	for old := c.lastIn(r.Start, r.end()); old != nil; old = c.lastIn(r.Start, r.end()) {
		c.unlist(old)
	}
	c.live.Insert(r.Start, r.end(), r)
	c.epoch++
}

func (c *Checker) remove(r *region) {
	c.unlist(r)
	r.shadow = nil
	c.epoch++
}

func (c *regions) unlist(r *region) {
	c.live.DeleteFunc(r.Start, func(listed **region) bool { return *listed == r })
}

func (c *Checker) tracked(a device.Allocation) {
	r := &region{Memory: Memory{Start: uintptr(a.Base), Size: uintptr(a.Bytes)}, allocation: a}
	c.insert(r)
	c.freed = slices.DeleteFunc(c.freed, func(gone *region) bool { return gone.Start < r.end() && r.Start < gone.end() })
}

func (c *Checker) forgotten(a device.Allocation) {
	r := c.regionAt(uintptr(a.Base))
	if r == nil {
		return
	}
	r.freedBy = c.rank.Site()
	if a.Kind == device.Private { // a free in a stream's order has waited for no other stream
		c.giveUp(r)
	}
	if c.remove(r); a.Kind != device.Registered {
		c.freed = append(c.freed[max(len(c.freed)+1-FreedKept, 0):], r)
	}
}

func (c *Checker) withdrawn(m job.Region) {
	if r := c.regionAt(uintptr(m.Base)); r != nil && r.kind == exposed {
		c.remove(r)
	}
}

// giveUp is a store over the pages that have been used.
func (c *Checker) giveUp(r *region) {
	for i, p := range r.shadow.pages {
		if start := r.Start + uintptr(i)*pageSize; p != nil {
			c.touch(byCall, r.freedBy, start, start+p.length, true)
		}
	}
}

// find gives the region that holds an address, or the shared variable that it is near, and the block's shadow of it.
func (l *Launch) find(b *block, address uintptr) (*region, *shadow) {
	if r := l.regionAt(address); r != nil {
		return r, r.shadow
	}
	i := slices.IndexFunc(l.variables, func(r *region) bool { return r.holds(address) })
	if i < 0 && l.IsGo {
		return nil, nil
	} else if i < 0 {
		variable, found := l.SharedAt(address)
		if !found {
			return nil, nil
		}
		if !variable.holds(address) {
			return &region{Memory: variable, kind: shared}, nil
		}
		i, l.variables = len(l.variables), append(l.variables, &region{Memory: variable, kind: shared})
	}
	if i >= len(b.shadows) {
		b.shadows = append(b.shadows, make([]*shadow, len(l.variables)-len(b.shadows))...)
	}
	r := l.variables[i]
	if last := len(r.spare) - 1; b.shadows[i] == nil && last >= 0 {
		b.shadows[i], r.spare = r.spare[last], r.spare[:last]
		b.shadows[i].wipe(l.first)
	} else if b.shadows[i] == nil {
		b.shadows[i] = newShadow(r.Size)
	}
	return r, b.shadows[i]
}

// Share gives a block a variable at an address of its own.
func (l *Launch) Share(of *device.Block, variable Memory) {
	b, r := l.blockOf(of), &region{Memory: variable, kind: shared}
	b.own = append(b.own, r)
	l.insert(r)
}

func (l *Launch) releaseShared(b *block) {
	for _, r := range b.own {
		l.remove(r)
	}
	for i, in := range b.shadows {
		if in != nil {
			l.variables[i].spare = append(l.variables[i].spare, in)
		}
	}
	b.shadows, b.own = nil, nil
}

// resolve readies a site for the memory that it now touches, and reports whether a kernel may touch that.
func (l *Launch) resolve(b *block, s *site, a *Action) bool {
	r, in := l.find(b, a.Address)
	if r == nil {
		r, in = l.identify(a.Address)
	}
	if r == nil || !r.holds(a.Address) || r.kind != unchecked && !r.holds(a.Address+uintptr(a.Size)-1) {
		l.reportStray(b, s, a, r)
		return false
	}
	if in != nil && s.period != l.period {
		s.stamp = l.newStamp(context{site: s, block: b})
		s.period = l.period
	}
	s.epoch, s.start, s.size, s.region, s.shadow = l.epoch, r.Start, r.Size, r, in
	s.forwards = !s.act.isStrong() && !r.isShared() && l.races.Minds(race.Range{Start: uint64(r.Start), End: uint64(r.end())})
	return true
}

// identify is for an address in no known region.
func (l *Launch) identify(address uintptr) (*region, *shadow) {
	if peer, found := l.races.MappingAt(uint64(address)); found {
		return &region{Memory: Memory{Start: uintptr(peer.Start), Size: uintptr(peer.End - peer.Start)}, kind: unchecked}, nil
	}
	if !l.IsGo && (l.freedAt(address) != nil || l.isJustPast(address)) {
		return nil, nil
	}
	m, reachable := l.program.Identify(address)
	if !reachable || l.isPassedByMistake(m) {
		return nil, nil
	}
	r := &region{Memory: m, kind: static}
	if m.Size > 0 && !m.holds(address) {
		return r, nil
	}
	if object, name := l.races.ObjectAt(uint64(address)); l.IsGo && name != "" {
		r = &region{Memory: Memory{uintptr(object.Start), uintptr(object.End - object.Start), name}, kind: exposed}
	} else if m.Name == "" {
		r.kind = unchecked
	}
	if r.Size == 0 || l.overlaps(r.Memory) { // as when part is registered
		return &region{Memory: Memory{Start: address, Size: 1}, kind: unchecked}, nil
	}
	l.insert(r)
	return r, r.shadow
}

// isPassedByMistake is true of a variable of the host that an argument points into. Of the others that are not declared
// for the device, a kernel may well use some, such as its own static ones.
func (l *Launch) isPassedByMistake(m Memory) bool {
	return m.Name != "" && slices.ContainsFunc(l.Arguments, func(a Argument) bool { return m.holds(a.Address) }) && !l.program.IsOfDevice(m)
}

// Follow makes a variable known before any kernel has used it.
func (c *Checker) Follow(variable Memory) {
	if !c.overlaps(variable) {
		c.insert(&region{Memory: variable, kind: static})
	}
}

func (c *regions) freedAt(address uintptr) *region {
	for _, r := range c.freed {
		if r.holds(address) {
			return r
		}
	}
	return nil
}

func (c *regions) isJustPast(address uintptr) bool {
	r := c.live.Floor(address)
	return r != nil && (*r).allocation.Kind == device.Symmetric && address-(*r).end() < symmetric.Gap
}
