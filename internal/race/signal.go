package race

import "github.com/simrun-hpc/simrun/internal/job"

// A Signal is what a transfer tells and learns when it lands, if it is one that a rank could wait on.
type Signal struct {
	actor    *actor
	clock    Clock // nil if it writes nothing
	owner    job.ID
	bytes    span
	observes bool
	from     source
}

// flagSize is the most that a rank can wait on as one value.
const flagSize = 8

func (h *history) flag(position uint64) *Cell { return &h.flags[position/flagSize%flagBuckets] }

// Landing comes just before a transfer's data reaches its target.
func (c *Checker) Landing(s *Signal) {
	if s.clock == nil {
		return
	}
	if h := c.history(s.owner); s.bytes.end-s.bytes.start > flagSize {
		c.publish(&h.wide, s.clock)
	} else {
		c.publish(h.flag(s.bytes.start), s.clock)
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
	c.observe(c.actor(), place.Owner, span{start, start + uint64(size)}, func(r *record) bool { return r.manner&(plain|local) == 0 })
}

func (c *Checker) observe(a *actor, owner job.ID, bytes span, seen func(*record) bool) {
	h := c.history(owner)
	c.acquireInto(a, &h.wide)
	for word, n := bytes.start&^(flagSize-1), 0; word < bytes.end && n < flagBuckets; word, n = word+flagSize, n+1 {
		c.acquireInto(a, h.flag(word))
	}
	c.forget(h, []span{bytes}, seen)
}
