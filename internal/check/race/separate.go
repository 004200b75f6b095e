package race

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// In the separate memory model a write goes to one copy of a window. An access to the other must be ordered after
// the owner's synchronization that carried it over. A write there must be so wherever in the window it goes.

// A part is a rank's memory in such a window. It is zero in the unified model.
type part struct {
	window   int64
	position uint64
}

const modelCheck = "memory-model"

var (
	ownerMustRefresh = &rule{modelCheck, []string{
		"In the separate memory model a transfer writes the public copy of a window, and the owner has not updated its private one since.",
		"The owner must first call MPI_Win_fence, MPI_Win_wait, MPI_Win_lock, MPI_Win_lock_all or MPI_Win_sync.",
	}}
	ownerMustPublish = &rule{modelCheck, []string{
		"In the separate memory model a store writes the private copy of a window, and the owner has not updated the public one since.",
		"The owner must first call MPI_Win_fence, MPI_Win_post, MPI_Win_unlock, MPI_Win_unlock_all or MPI_Win_sync.",
	}}
)

// inCopied visits an access to the private copy of each window that some of the rank's addresses lie in.
func (c *Checker) inCopied(from source, addresses []span, visit func(access)) {
	if c.copied == 0 || len(addresses) == 0 {
		return
	}
	for r := range c.regions.Overlapping(uintptr(addresses[0].start), uintptr(addresses[len(addresses)-1].end)) {
		if r.window != 0 {
			from.part, c.clipped = part{r.window, r.position}, r.clip(c.clipped[:0], addresses)
			visit(*c.ownAccess(from, c.clipped))
		}
	}
}

func (c *Checker) synced(s job.Sync) {
	if c.Fence(); s.Publishes || s.Refreshes {
		c.meet(func(r *record) bool {
			return r.part.window == s.Window && (s.Refreshes && r.isRemote() || s.Publishes && !r.isRemote())
		})
	}
}

// meet notes that writes to the rank's memory have reached their other copy, as far as the thread knows that they have ended.
func (c *Checker) meet(carried func(*record) bool) {
	h, a := c.history(c.rank.ID), c.actor()
	h.lock.Lock()
	defer h.lock.Unlock()
	changed := false
	c.each(h, func(r *record) bool {
		if r.part.window != 0 && r.manner&writes != 0 && r.met.tick == 0 && a.clock.knows(r.done) && carried(r) {
			r.met, changed = a.now(), true
		}
		return true
	})
	if changed {
		a.tick()
	}
}

// inOtherCopy reports whether a write is not known to have reached the copy that an access goes to.
func inOtherCopy(old *record, added *access) bool {
	return old.part.window != 0 && old.part.window == added.part.window && old.manner&(writes|frees) == writes &&
		old.isRemote() != added.isRemote() && !added.clock.knows(old.met)
}

// diverges reports whether both copies of a part are written before they have met.
func diverges(old *record, added *access) bool {
	return added.manner&(writes|frees) == writes && old.part == added.part && inOtherCopy(old, added)
}

func (c *Checker) reportDivergence(a *access, old collision) {
	j := c.rank.Job
	name, base := c.describe(a, a.spans[0].start)
	side := func(from *source, s span) finding.Side {
		return j.Side(from.rank, from.site, fmt.Sprintf("%sbytes %d..%d", from.verb(), s.start-base, s.end-1-base))
	}
	c.File(old.site, a.site, func() *finding.Finding {
		return &finding.Finding{
			Check:    modelCheck,
			Headline: fmt.Sprintf("a store and a transfer both write %s on %s", name, j.Name(a.owner)),
			Sides:    []finding.Side{side(&old.source, old.bytes), side(&a.source, a.spans[0])},
			Advice: []string{
				"In the separate memory model they conflict even on different bytes, until the owner has brought the window's two copies together.",
				"Put a fence between them, make the store under an exclusive lock, or replace it with a put.",
			},
		}
	})
}
