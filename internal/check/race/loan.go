package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A lentBuffer belongs to a call until that is complete at the origin.
type lentBuffer struct {
	source
	hull   span
	buffer datatype.Buffer // if it must not change, and no store could be seen
	sum    uint64
	fenced epoch
}

// maxLent bounds the buffers that are watched at once.
const maxLent = 1024

// Lend hands a buffer to the current call until Complete. If check is false, it is compared only with
// what comes later.
func (s *Stream) Lend(b datatype.Buffer, write, check bool, target job.ID) {
	c := s.checker
	addresses := c.addresses(b, b.Size())
	if len(addresses) == 0 {
		return
	}
	from := source{rank: c.rank.ID, site: c.rank.Site(), stream: s.id, target: target, manner: local | mannerOf(write)}
	loan := lentBuffer{source: from, hull: span{addresses[0].start, addresses[len(addresses)-1].end}, fenced: s.fencedNow()}
	if c.Filter == nil && !write {
		loan.buffer, loan.sum = b, b.Checksum()
	}
	if last := len(c.lent) - 1; last < 0 || c.lent[last] != loan {
		if len(c.lent) == maxLent {
			c.filter(c.lent[0].hull, -1)
			c.lent = c.lent[1:]
		}
		c.lent = append(c.lent, loan)
		c.filter(loan.hull, +1)
	}
	s.lends = true
	exposed, private := c.divide(addresses)
	a := access{source: from, spans: exposed, clock: c.actor().clock, owner: c.rank.ID, memory: c.describeOwn, fenced: loan.fenced}
	c.enter(&a, check, true, epoch{})
	a.spans, a.manner = private, a.manner|unexposed
	c.enter(&a, check, true, epoch{})
}

func (s *Stream) takeBack(due func(*lentBuffer) bool, verify bool) {
	c := s.checker
	c.lent = slices.DeleteFunc(c.lent, func(loan lentBuffer) bool {
		if loan.stream != s.id || !due(&loan) {
			return false
		}
		c.filter(loan.hull, -1)
		if verify && loan.buffer.Count > 0 && !c.actor().clock.knows(loan.fenced) && loan.buffer.Checksum() != loan.sum {
			c.reportChange(loan)
		}
		return true
	})
}

func (c *Checker) reportChange(loan lentBuffer) {
	j := c.rank.Job
	c.file(loan.site, loan.site, func() *finding.Finding {
		return &finding.Finding{
			Headline: "an origin buffer on " + j.Name(c.rank.ID) + " was changed before its operation was complete",
			Sides:    []finding.Side{j.Side(c.rank.ID, loan.site, "reads "+finding.Count(loan.buffer.Size(), "byte")), c.rank.Side("completes it")},
			Advice:   advice(collision{source: loan.source, pending: true}, &source{}),
		}
	})
}
