package race

import "github.com/simrun-hpc/simrun/internal/engine/job"

// A Signal is what a transfer tells and learns when it lands, since a rank could wait on what it writes.
type Signal struct {
	actor    *actor
	clock    Clock // nil if it writes nothing
	owner    job.ID
	bytes    span
	observes bool
	from     source
}

const (
	flagSize  = 8 // the most that a rank can wait on as one value
	flagGrain = 4 // flags that are closer share a clock
)

func (h *history) eachFlag(bytes span, visit func(*Cell)) {
	first := bytes.start / flagGrain
	for grain := first; grain*flagGrain < bytes.end && grain < first+flagBuckets; grain++ {
		visit(&h.flags[grain%flagBuckets])
	}
}

// Landing comes just before a transfer's data reaches its target.
func (c *Checker) Landing(s *Signal) {
	if s.clock == nil {
		return
	}
	switch h := c.history(s.owner); {
	case s.from.manner&signals == 0:
		c.publish(&h.bulk, s.clock)
	case s.bytes.end-s.bytes.start > flagSize:
		c.publish(&h.wide, s.clock)
	default:
		h.eachFlag(s.bytes, func(cell *Cell) { c.publish(cell, s.clock) })
	}
}

// Landed comes just after. An atomic that fetches has seen the atomics before it.
func (c *Checker) Landed(s *Signal) {
	if s.observes {
		c.observe(s.actor, s.owner, s.bytes, func(r *record) bool {
			return r.atomicity == s.from.atomicity && r.manner&writes != 0 && r.source != s.from
		})
	}
}

// Observe says that a wait or test has read size bytes of a place, and so has seen what wrote them.
func (c *Checker) Observe(place job.Place, displacement, size int) {
	start := positionOf(place) + uint64(displacement)
	c.Acquire(&c.history(place.Owner).bulk)
	c.observe(c.actor(), place.Owner, span{start, start + uint64(size)}, (*record).isRemote)
}

func (c *Checker) observe(a *actor, owner job.ID, bytes span, seen func(*record) bool) {
	h := c.history(owner)
	c.acquireInto(a, &h.wide)
	h.eachFlag(bytes, func(cell *Cell) { c.acquireInto(a, cell) })
	c.forget(h, []span{bytes}, seen)
}
