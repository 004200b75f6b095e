package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// freed is a store over a block that the program gives back. Where other ranks can reach, it never ends.
func (c *Checker) freed(block job.Free) {
	from := source{rank: c.rank.ID, site: block.Site, manner: plain | writes | frees}
	c.touchUntil(epoch{}, from, []span{{block.Start, block.End}})
}

func (c *Checker) forgetFrees(r region) {
	c.forget(c.history(c.rank.ID), []span{{r.position, r.position + r.end - r.start}}, func(r *record) bool { return r.manner&frees != 0 })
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
