package comm

import (
	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const (
	hintNoAnyTag    = "mpi_assert_no_any_tag"
	hintNoAnySource = "mpi_assert_no_any_source"
)

var booleanHints = [...]string{
	hintNoAnyTag, hintNoAnySource, "mpi_assert_exact_length", "mpi_assert_allow_overtaking",
	"mpi_assert_strict_persistent_collective_ordering",
}

// Hints gives the hints in effect, as a copy.
func (c *Comm) Hints() *info.Info {
	if c.hints != nil {
		return c.hints.Clone()
	}
	hints := info.New()
	for _, key := range booleanHints {
		_ = hints.Set(key, "false") // short keys and values are always legal
	}
	_ = hints.Set("mpi_memory_alloc_kinds", "mpi,system")
	return hints
}

// SetHints takes the valid hints that it knows, and leaves the others as they were.
func (c *Comm) SetHints(given *info.Info) {
	for _, key := range booleanHints {
		if value, _ := given.Get(key); value == "true" || value == "false" {
			c.hints = c.Hints()
			_ = c.hints.Set(key, value)
		}
	}
}

// checkPromise reports a wildcard on a communicator whose hint has ruled it out.
func (c *Comm) checkPromise(hint string) {
	if value, _ := c.hints.Get(hint); value == "true" {
		c.ep.Rank.Survivable("assertion", func() error {
			return fault.New(fault.Arg, "a receive uses a wildcard, but %s has the hint %s", c, hint)
		})
	}
}
