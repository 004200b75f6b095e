package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
)

// sharing is the memory that several ranks load and store. Each access goes into the history of the memory's owner.
//
// A store in a shared window is visible to a rank that has fenced its memory after learning that the writer
// had. Clocks carry the writer's part as the tick up to which it is fenced.
type sharing struct {
	// Share, if set, is told where the program's atomics may order ranks.
	Share func(start, end uintptr, delta int)

	mappings        ordered.Tree[mapping]
	startsOf        map[int64][]uintptr // those of each object
	foreign, cached int                 // how many mappings are
	visible         Clock               // what the rank knew when it last fenced
	clipped         []span              // scratch
}

type mapping struct {
	region
	owner  job.ID
	cached bool
}

func (c *Checker) mappingAt(address uint64) *mapping { return c.mappings.Holding(uintptr(address)) }

func (c *Checker) mapped(m job.Mapping) {
	added := mapping{regionOf(m.Region), m.Place.Owner, m.Cached}
	if start, end := uintptr(added.start), uintptr(added.end); c.Share != nil && m.Size > 0 && c.mappings.Last(start, end) == nil {
		c.mappings.Insert(start, end, added)
		c.startsOf[m.Object] = append(c.startsOf[m.Object], start)
		c.count(&added, +1)
	}
}

func (c *Checker) unmapped(object int64) {
	for _, start := range c.startsOf[object] {
		gone, _ := c.mappings.Delete(start)
		c.count(&gone, -1)
	}
	delete(c.startsOf, object)
}

func (c *Checker) count(m *mapping, delta int) {
	if m.owner != c.rank.ID {
		c.foreign += delta
		c.filter(m.span, delta)
	}
	if m.cached {
		c.cached += delta
	}
	c.Share(uintptr(m.start), uintptr(m.end), delta)
}

// Shares reports whether the rank is known to share memory, so that a plain store may be a flag for another.
func (c *Checker) Shares() bool { return c.foreign+c.cached > 0 }

// inOthers visits an access to each other rank's memory that some addresses lie in.
func (c *Checker) inOthers(from source, addresses []span, visit func(access)) {
	if c.foreign == 0 || len(addresses) == 0 {
		return
	}
	for m := range c.mappings.Overlapping(uintptr(addresses[0].start), uintptr(addresses[len(addresses)-1].end)) {
		if m.owner == c.rank.ID {
			continue
		}
		c.clipped = m.clip(c.clipped[:0], addresses)
		a := access{source: from, spans: c.clipped, clock: c.actor().clock, owner: m.owner, mapping: &m.region}
		if m.cached {
			a.manner |= cached
		}
		visit(a)
	}
}

// Fence orders the thread's loads and stores, and those of its rank that it knows of.
func (c *Checker) Fence() {
	if c.cached > 0 {
		a := c.actor()
		a.clock = c.outgoing(a, a.clock)
		a.tick()
		c.see()
	}
}

// see is the half of a fence that a reader needs.
func (c *Checker) see() {
	if c.cached > 0 {
		c.visible = c.visible.joined(c.actor().clock)
	}
}

// isStale reports whether an access may miss a store that is ordered before it.
func (c *Checker) isStale(old *record, added *source) bool {
	return (old.manner|added.manner)&cached != 0 && old.manner&writes != 0 && old.rank != added.rank &&
		!old.isRemote() && !added.isRemote() && !c.visible.knows(old.whenFenced())
}

func (r *record) whenFenced() epoch { return epoch{r.done.entry + 1, r.done.tick} }

// flagAt finds the history and the positions of a word in shared memory.
func (c *Checker) flagAt(word Range) (m *mapping, positions span) {
	if m = c.mappingAt(word.Start); m != nil {
		positions = span{word.Start - m.start + m.position, word.End - m.start + m.position}
	}
	return m, positions
}

// ReleaseShared comes before the write of an atomic, or the release of a lock, that other ranks may see.
func (c *Checker) ReleaseShared(word Range, fences bool) {
	m, positions := c.flagAt(word)
	if m == nil {
		return
	}
	if c.EndPolling(); fences {
		c.Fence()
	}
	c.raise(m.owner, positions, c.actor().clock)
	c.actor().tick()
}

// AcquireShared follows the read of such an atomic, or the taking of such a lock.
func (c *Checker) AcquireShared(word Range, fences bool) {
	if m, positions := c.flagAt(word); m != nil {
		if c.observe(c.actor(), m.owner, positions, (*record).isRemoteSignal); fences {
			c.Fence()
		}
	}
}

// FlagStore comes before a plain store of one word that another rank may be polling for.
func (c *Checker) FlagStore(pc uintptr, word Range) {
	m, positions := c.flagAt(word)
	if m == nil {
		c.Plain(pc, true, []Range{word})
		return
	}
	c.EndPolling()
	a, from := c.actor(), c.instruction(pc, true)
	from.manner |= signals
	c.clock = append(c.clock[:0], a.clock...)
	if m.cached { // it may overtake whatever has come since the last fence
		c.clock[a.entry]--
	}
	c.raise(m.owner, positions, c.clock)
	if c.touch(from, c.listOf([]Range{word})); !m.cached {
		a.tick()
	}
}
