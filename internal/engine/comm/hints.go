package comm

import (
	"strconv"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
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
	_ = hints.Set(hint.MemoryKinds, hint.DefaultMemoryKinds)
	return hints
}

// SetHints takes the valid hints that it knows, and leaves the others as they were.
func (c *Comm) SetHints(given *info.Info) {
	for _, key := range booleanHints {
		if value, valid := hint.Bool(hint.Word(given, key)); valid {
			c.setHint(key, strconv.FormatBool(value))
		}
	}
	if kinds, set := given.Get(hint.AssertedMemoryKinds); set && hint.SupportsKinds(kinds) {
		c.setHint(hint.AssertedMemoryKinds, kinds)
	}
}

func (c *Comm) setHint(key, value string) {
	c.hints = c.Hints()
	_ = c.hints.Set(key, value) // the value is short, or comes from another info
	c.ep.Rank.ResetPermits()    // its Address says whether wildcards are allowed
}

// checkPromise reports a wildcard on a communicator whose hint has ruled it out.
func (c *Comm) checkPromise(key string) {
	if value, _ := c.hints.Get(key); value == "true" {
		c.ep.Rank.Survivable("assertion", func() error {
			return fault.New(fault.Arg, "a receive uses a wildcard, but %s has the hint %s", c, key)
		})
	}
}
