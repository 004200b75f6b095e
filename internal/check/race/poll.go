package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// MPI's unified model lets a rank poll its window with plain loads and MPI_Win_sync. A load beside that
// call is taken for a poll once it is repeated, or has met a signal that it could not have known of.
// Until then it is held in doubt, and becomes an ordinary load if the rank moves on.
type polling struct {
	pollers  map[uintptr]bool // by pc
	doubtful []doubtfulLoad
}

type doubtfulLoad struct {
	pc        uintptr
	thread    int
	at        epoch
	addresses []span
}

const maxDoubtful = 256

// NoticePoll takes the loads of an instruction beside MPI_Win_sync, and sees what they have seen if they poll.
func (c *Checker) NoticePoll(pc uintptr, ranges []Range) {
	addresses := c.listOf(ranges)
	if !c.pollers[pc] {
		isPoll := slices.ContainsFunc(c.doubtful, func(load doubtfulLoad) bool {
			_, same := overlap(load.addresses, addresses)
			return load.pc == pc && same
		})
		c.inExposed(source{}, addresses, func(a access) { isPoll = isPoll || c.signalled(a.owner, a.spans) })
		if !isPoll {
			return
		}
		if c.pollers == nil {
			c.pollers = map[uintptr]bool{}
		}
		c.pollers[pc] = true
	}
	for _, load := range c.doubtful { // compilers give a loop's first test an instruction of its own
		if _, same := overlap(load.addresses, addresses); same {
			c.pollers[load.pc] = true
		}
	}
	c.doubtful = slices.DeleteFunc(c.doubtful, func(load doubtfulLoad) bool { return c.pollers[load.pc] })
	c.inExposed(source{}, addresses, func(a access) {
		for _, bytes := range a.spans {
			c.observe(c.actor(), a.owner, bytes, (*record).isRemoteSignal)
		}
	})
	c.see()
	if c.copied > 0 { // what brought the flag has brought all that went before it
		c.meet(func(r *record) bool { return r.isRemote() })
	}
}

// signalled reports whether some of the bytes have a signal that this thread does not know to have begun,
// or an atomic that has ended without its knowledge.
func (c *Checker) signalled(owner job.ID, exposed []span) (found bool) {
	h, clock := c.history(owner), c.actor().clock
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
	exposed := false
	private := c.inExposed(from, addresses, func(a access) {
		exposed = true
		a.manner |= polls // a signal may have come since NoticePoll; EndPolling judges it
		c.enter(&a, true, false, epoch{})
	})
	c.enter(c.ownAccess(from, private), true, false, epoch{})
	if exposed {
		c.doubtful = append(c.doubtful, doubtfulLoad{pc, c.rank.Thread, c.actor().now(), slices.Clone(addresses)})
	}
}

// EndPolling says that the rank has moved on.
func (c *Checker) EndPolling() {
	current, loads := c.rank.Thread, c.doubtful
	c.doubtful = nil
	for _, load := range loads {
		c.rank.Thread = load.thread
		c.inExposed(c.instruction(load.pc, false), load.addresses, func(a access) { c.enter(&a, true, true, load.at) })
	}
	c.rank.Thread = current
}

func (c *Checker) ownAccess(from source, spans []span) *access {
	return &access{source: from, spans: spans, clock: c.actor().clock, owner: c.rank.ID}
}
