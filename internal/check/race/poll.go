package race

import "slices"

// MPI's unified model lets a rank poll its window with plain loads and MPI_Win_sync. A load beside that
// call is taken for a poll once it is repeated, or has met a signal that it could not have known of.
// Until then it is held in doubt, and becomes an ordinary load if the rank moves on.
type polling struct {
	pollers  map[uintptr]bool // by pc
	doubtful []doubtfulLoad
}

type doubtfulLoad struct {
	pc      uintptr
	thread  int
	exposed []span
}

const maxDoubtful = 256

// NoticePoll takes the loads of an instruction beside MPI_Win_sync, and sees what they have seen if they poll.
func (c *Checker) NoticePoll(pc uintptr, ranges []Range) {
	exposed, _ := c.divide(c.listOf(ranges))
	if len(exposed) == 0 {
		return
	}
	if !c.pollers[pc] {
		repeats := func(load doubtfulLoad) bool {
			_, same := overlap(load.exposed, exposed)
			return load.pc == pc && same
		}
		if !slices.ContainsFunc(c.doubtful, repeats) && !c.signalled(exposed) {
			return
		}
		if c.pollers == nil {
			c.pollers = map[uintptr]bool{}
		}
		c.pollers[pc] = true
		c.doubtful = slices.DeleteFunc(c.doubtful, func(load doubtfulLoad) bool { return load.pc == pc })
	}
	for _, bytes := range exposed {
		c.observe(c.actor(), c.rank.ID, bytes, func(r *record) bool { return r.manner&signals != 0 })
	}
}

// signalled reports whether some of the bytes have a signal that this thread does not know to have begun,
// or an atomic that has ended without its knowledge.
func (c *Checker) signalled(exposed []span) (found bool) {
	h, clock := c.history(c.rank.ID), c.actor().clock
	h.lock.Lock()
	defer h.lock.Unlock()
	c.each(h, func(r *record) bool {
		endedUnseen := r.atomicity != atomicity{} && r.done.tick != 0 && !clock.knows(r.done)
		if !found && r.manner&signals != 0 && (!clock.knows(r.issued) || endedUnseen) {
			_, found = overlap(exposed, c.spansOf(r))
		}
		return true
	})
	return found
}

// MaybePoll is Plain for loads that NoticePoll has seen.
func (c *Checker) MaybePoll(pc uintptr, ranges []Range) {
	from, addresses := c.instruction(pc, false), c.listOf(ranges)
	if c.pollers[pc] {
		from.manner |= polls
	}
	if c.pollers[pc] || len(c.doubtful) == maxDoubtful {
		c.touch(from, addresses)
		return
	}
	exposed, private := c.divide(addresses)
	for _, spans := range [...][]span{exposed, private} {
		c.enter(c.ownAccess(from, spans), true, false, epoch{})
	}
	if len(exposed) > 0 {
		c.doubtful = append(c.doubtful, doubtfulLoad{pc, c.rank.Thread, slices.Clone(exposed)})
	}
}

// EndPolling says that the rank has moved on. It may change job.Rank.Thread.
func (c *Checker) EndPolling() {
	for _, load := range c.doubtful {
		c.rank.Thread = load.thread
		c.enter(c.ownAccess(c.instruction(load.pc, false), load.exposed), true, true, c.actor().now())
	}
	c.doubtful = c.doubtful[:0]
}

func (c *Checker) ownAccess(from source, spans []span) *access {
	return &access{source: from, spans: spans, clock: c.actor().clock, owner: c.rank.ID, memory: c.describeOwn}
}
