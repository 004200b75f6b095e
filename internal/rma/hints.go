package rma

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/comm"
	"github.com/simrun-hpc/simrun/internal/job"
)

const (
	hintNoLocks = iota
	hintSameSize
	hintSameUnit
	hintNoncontig
)

var (
	flagKeys  = [...]string{"no_locks", "same_size", "same_disp_unit", "alloc_shared_noncontig"}
	orderings = [...]string{"rar", "raw", "war", "waw"}
)

// An ordering is the set of orders that accumulates keep. Bit i stands for orderings[i], as in race.Order.
type ordering uint8

const allOrders ordering = 1<<len(orderings) - 1

// hints are the ones in effect.
type hints struct {
	flags      [len(flagKeys)]bool
	ordering   ordering
	sameOpOnly bool
	published  *info.Info // the same as an info object, or nil until one is asked for
}

var defaultHints = hints{ordering: allOrders}

// apply takes the valid hints that it knows, and leaves the others as they were.
func (h *hints) apply(given *info.Info) {
	before := *h
	for key, value := range given.All() {
		value = strings.TrimSpace(value)
		switch flag := slices.Index(flagKeys[:], key); {
		case flag >= 0 && (value == "true" || value == "false"):
			h.flags[flag] = value == "true"
		case key == "accumulate_ops" && (value == "same_op" || value == "same_op_no_op"):
			h.sameOpOnly = value == "same_op"
		case key == "accumulate_ordering":
			if ordering, valid := parseOrdering(value); valid {
				h.ordering = ordering
			}
		}
	}
	if *h != before {
		h.published = nil
	}
}

func parseOrdering(text string) (kept ordering, valid bool) {
	if text == "none" {
		return 0, true
	}
	for word := range strings.SplitSeq(text, ",") {
		bit := slices.Index(orderings[:], strings.TrimSpace(word))
		if bit < 0 {
			return 0, false
		}
		kept |= 1 << bit
	}
	return kept, true
}

func (o ordering) String() string {
	var words []string
	for bit, word := range orderings {
		if o&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	if words == nil {
		return "none"
	}
	return strings.Join(words, ",")
}

func (h *hints) info() *info.Info {
	result, ops := info.New(), "same_op_no_op"
	if h.sameOpOnly {
		ops = "same_op"
	}
	// These keys and values are short, so Set cannot fail.
	for flag, key := range flagKeys {
		_ = result.Set(key, strconv.FormatBool(h.flags[flag]))
	}
	_ = result.Set("accumulate_ordering", h.ordering.String())
	_ = result.Set("accumulate_ops", ops)
	_ = result.Set("mpi_memory_alloc_kinds", "mpi,system")
	return result
}

// Hints gives the hints in effect, as a copy.
func (w *Window) Hints() *info.Info {
	if w.hints.published == nil {
		w.hints.published = w.hints.info()
	}
	return w.hints.published.Clone()
}

// SetHints is collective. In a plain run the ranks do not meet for it, but count their calls, and
// compare the counts when they next meet.
func (w *Window) SetHints(given *info.Info) {
	w.hints.apply(given)
	w.observe()
	if !w.rank.Job.Strict() {
		w.agreement.hintCalls++
		w.agreement.lastHintCall = w.rank.Site()
		return
	}
	// Only a Read can fail.
	_ = w.comm.Meet(comm.Meeting{Name: "set window hints", NoWait: w.rank.Choose(job.ChooseUnbuffered, 2) == 0})
}
