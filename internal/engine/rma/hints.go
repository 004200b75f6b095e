package rma

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
)

const (
	hintNoLocks = iota
	hintSameSize
	hintSameUnit
	hintNoncontig
)

const (
	granularityKey = "mpi_accumulate_granularity"
	alignmentKey   = "mpi_minimum_memory_alignment"
)

var (
	flagKeys  = [...]string{"no_locks", "same_size", "same_disp_unit", "alloc_shared_noncontig"}
	orderings = [...]string{"rar", "raw", "war", "waw"}
)

// An ordering is the set of orders that accumulates keep. Bit i stands for orderings[i], as in job.Order.
type ordering uint8

const allOrders ordering = 1<<len(orderings) - 1

// hints are the ones in effect.
type hints struct {
	values
	published *info.Info // the same as an info object, or nil until one is asked for
	applied   info.Info  // a clone equals its original only until either changes
}

type values struct {
	flags       [len(flagKeys)]bool
	ordering    ordering
	sameOpOnly  bool
	granularity int // any will do, since an accumulate is atomic as a whole

	// These are reported only if they were given.
	alignment   int // of the memory that the window allocated
	kinds       string
	assertKinds bool
}

var defaultHints = hints{values: values{ordering: allOrders}}

// apply takes the valid hints that it knows, and leaves the others as they were.
func (h *hints) apply(given *info.Info) {
	if given == nil || *given == h.applied {
		return
	}
	for key, value := range given.All() {
		h.set(key, value)
	}
	h.applied = *given.Clone()
}

func (h *hints) set(key, value string) {
	next, known := h.values, false
	switch key {
	case "accumulate_ordering":
		next.ordering, known = parseOrdering(strings.TrimSpace(value))
	case "accumulate_ops":
		value = strings.TrimSpace(value)
		next.sameOpOnly, known = value == "same_op", value == "same_op" || value == "same_op_no_op"
	case granularityKey:
		next.granularity, known = hint.Int(value)
		known = known && next.granularity >= 0
	case hint.AssertedMemoryKinds:
		next.kinds, next.assertKinds, known = value, true, hint.SupportsKinds(value)
	default:
		if flag := slices.Index(flagKeys[:], key); flag >= 0 {
			next.flags[flag], known = hint.Bool(value)
		}
	}
	if known && next != h.values {
		h.values, h.published = next, nil
	}
}

func parseOrdering(text string) (kept ordering, valid bool) {
	if kept = orderingNamed(text); kept != 0 || text == "none" {
		return kept, true
	}
	for word := range hint.List(text) {
		named := orderingNamed(word)
		if named == 0 {
			return 0, false
		}
		kept |= named
	}
	return kept, true
}

func orderingNamed(word string) ordering {
	switch word {
	case "rar":
		return 1 << 0
	case "raw":
		return 1 << 1
	case "war":
		return 1 << 2
	case "waw":
		return 1 << 3
	}
	return 0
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
	_ = result.Set(granularityKey, strconv.Itoa(h.granularity))
	_ = result.Set(hint.MemoryKinds, hint.DefaultMemoryKinds)
	if h.assertKinds {
		_ = result.Set(hint.AssertedMemoryKinds, h.kinds)
	}
	if h.alignment != 0 {
		_ = result.Set(alignmentKey, strconv.Itoa(h.alignment))
	}
	return result
}

// Hints gives the hints in effect, as a copy.
func (w *Window) Hints() *info.Info { return w.published().Clone() }

// CopyHints is Hints for a caller that has an Info to spare.
func (w *Window) CopyHints(into *info.Info) { *into = *w.published().Clone() }

func (w *Window) published() *info.Info {
	if w.hints.published == nil {
		w.hints.published = w.hints.info()
	}
	return w.hints.published
}

// SetHints is collective. In a plain run the ranks do not wait for each other, but count their calls, and
// compare the counts at the window's next collective.
func (w *Window) SetHints(given *info.Info) {
	w.turn(w.access) // only a fence in Go compares the calls
	w.hints.apply(given)
	w.announce()
	if !w.rank.Job.Strict() {
		w.agreement.hintCalls++
		w.agreement.lastHintCall = w.rank.Site()
		return
	}
	// Only a Read can fail.
	_ = w.comm.DoInternal(comm.Internal{Name: "set window hints", MayLeave: true, NoWait: w.rank.Choose(sched.ChooseUnbuffered, 2) == 0})
}
