package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// freed is a store that never ends, over what other ranks can reach of a block that the program gives back.
func (c *Checker) freed(block job.Free) {
	from := source{rank: c.rank.ID, site: block.Site, manner: plain | writes | frees}
	exposed, _ := c.divide([]span{{block.Start, block.End}})
	c.enter(c.ownAccess(from, exposed), true, true, epoch{})
	c.forgetEnded(exposed)
}

// forgetEnded is for memory that may be used again. The allocator orders its next user after the last, unseen.
func (c *Checker) forgetEnded(positions []span) {
	if len(positions) > 0 {
		c.forget(c.history(c.rank.ID), positions, func(r *record) bool { return r.done.tick != 0 })
	}
}

// hidden gives the positions of a withdrawn region that no other window exposes.
func (c *Checker) hidden(gone region) []span {
	left := []span{gone.positions()}
	for other := range c.regions.Overlapping(uintptr(gone.start), uintptr(gone.end)) {
		if other.name != nil {
			left = without(slices.Grow(left, 1), other.positions())
		}
		if len(left) == 0 {
			break
		}
	}
	return left
}

func (c *Checker) forgetFrees(r region) {
	c.forget(c.history(c.rank.ID), []span{r.positions()}, func(r *record) bool { return r.manner&frees != 0 })
}

func (c *Checker) reportFreed(memory string, first, second source) {
	j := c.rank.Job
	c.rank.Survivable("window-memory", func() error {
		return &finding.Finding{
			Kind: finding.Misuse, Headline: "the memory of " + memory + " is freed, but is still accessed",
			Sides:  []finding.Side{j.Side(first.rank, first.site, ""), j.Side(second.rank, second.site, "")},
			Advice: []string{"Memory must stay allocated until its window is freed, or it is detached."},
		}
	})
}
