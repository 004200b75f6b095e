package race

import "github.com/simrun-hpc/simrun/internal/engine/job"

// A signal is what a transfer tells and learns when it lands, since a rank could wait on what it writes.
type signal struct {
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

func (h *history) eachFlag(bytes span, visit func(*job.SyncVar)) {
	first := bytes.start / flagGrain
	for grain := first; grain*flagGrain < bytes.end && grain < first+flagBuckets; grain++ {
		visit(&h.flags[grain%flagBuckets])
	}
}

func (c *Checker) landing(transfer job.Attachments) {
	s := job.Attached[signal](&transfer)
	if s.clock == nil {
		return
	}
	switch h := c.history(s.owner); {
	case s.from.manner&signals == 0:
		c.publish(&h.bulk, s.clock)
	case s.bytes.end-s.bytes.start > flagSize:
		c.publish(&h.wide, s.clock)
	default:
		c.raise(s.owner, s.bytes, s.clock)
	}
}

func (c *Checker) raise(owner job.ID, flag span, clock Clock) {
	c.history(owner).eachFlag(flag, func(cell *job.SyncVar) { c.publish(cell, clock) })
}

// landed lets an atomic that fetches see the atomics before it.
func (c *Checker) landed(transfer job.Attachments) {
	if s := job.Attached[signal](&transfer); s.observes {
		c.observe(s.actor, s.owner, s.bytes, func(r *record) bool {
			return r.atomicity == s.from.atomicity && r.manner&writes != 0 && r.source != s.from
		})
	}
}

func (c *Checker) flagRead(f job.Flag) {
	start := positionOf(f.Place) + uint64(f.Displacement)
	c.acquire(&c.history(f.Place.Owner).bulk)
	c.observe(c.actor(), f.Place.Owner, span{start, start + uint64(f.Size)}, (*record).isRemote)
}

func (c *Checker) observe(a *actor, owner job.ID, bytes span, seen func(*record) bool) {
	h := c.history(owner)
	c.acquireInto(a, &h.wide)
	h.eachFlag(bytes, func(cell *job.SyncVar) { c.acquireInto(a, cell) })
	c.forget(h, []span{bytes}, func(r *record) bool {
		if r.manner&(plain|signals) == plain|signals && !r.polled { // kept, since other ranks may poll for it too
			_, r.polled = overlap([]span{bytes}, c.spansOf(r))
		}
		return seen(r)
	})
}
