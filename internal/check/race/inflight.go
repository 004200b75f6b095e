package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An inFlightBuffer belongs to a call until that is complete at the origin.
type inFlightBuffer struct {
	source
	hull   span
	buffer datatype.Buffer // if it must not change, and no store could be seen
	sum    uint64
	fenced epoch
}

// maxInFlight bounds the buffers that are watched at once.
const maxInFlight = 1024

// beginUse hands a buffer to the current call until complete. If check is false, it is compared only with
// what comes later.
func (s *stream) beginUse(site job.Site, b datatype.Buffer, write, check bool, target job.ID) {
	c := s.checker
	addresses := c.addresses(b, b.Size())
	if len(addresses) == 0 {
		return
	}
	from := source{rank: c.rank.ID, site: site, stream: s.id, target: target, manner: local | mannerOf(write)}
	use := inFlightBuffer{source: from, hull: span{addresses[0].start, addresses[len(addresses)-1].end}, fenced: s.fencedNow()}
	if c.Filter == nil && !write {
		use.buffer, use.sum = b, b.Checksum()
	}
	if last := len(c.inFlight) - 1; last < 0 || c.inFlight[last] != use {
		if len(c.inFlight) == maxInFlight {
			c.filter(c.inFlight[0].hull, -1)
			c.inFlight = c.inFlight[1:]
		}
		c.inFlight = append(c.inFlight, use)
		c.filter(use.hull, +1)
	}
	s.hasBuffers = true
	exposed, private := c.divide(addresses)
	a := c.ownAccess(from, exposed)
	a.fenced = use.fenced
	c.enter(a, check, true, epoch{})
	a.spans, a.manner = private, a.manner|unexposed
	c.enter(a, check, true, epoch{})
	if !write { // in another rank's memory, it counts only as it begins
		from.stream, from.target = 0, 0
		c.inOthers(from, private, func(a access) { c.enter(&a, true, true, c.actor().now()) })
		c.inCopied(from, addresses, func(a access) { c.enter(&a, true, false, epoch{}) })
	}
}

func (s *stream) endUses(due func(*inFlightBuffer) bool, verify bool) {
	c := s.checker
	kept := 0
	for i := range c.inFlight {
		use := &c.inFlight[i]
		if use.stream != s.id || !due(use) {
			if kept++; kept <= i {
				c.inFlight[kept-1] = *use
			}
			continue
		}
		c.filter(use.hull, -1)
		if verify && use.buffer.Count > 0 && !c.actor().clock.knows(use.fenced) && use.buffer.Checksum() != use.sum {
			c.reportChange(*use)
		}
	}
	clear(c.inFlight[kept:])
	c.inFlight = c.inFlight[:kept]
}

func (c *Checker) reportChange(use inFlightBuffer) {
	j := c.rank.Job
	c.File(use.site, use.site, func() *finding.Finding {
		return &finding.Finding{
			Headline: "an origin buffer on " + j.Name(c.rank.ID) + " was changed before its operation was complete",
			Sides:    []finding.Side{j.Side(c.rank.ID, use.site, "reads "+finding.Count(use.buffer.Size(), "byte")), c.rank.Side("completes it")},
			Advice:   c.advice(collision{source: use.source, pending: true}, &source{}),
		}
	})
}
