package search

import "slices"

// A clock says how much of each chain has happened before some moment. It never changes once it is made.
type clock []int32

func (c clock) at(chain int) int32 {
	if chain < len(c) {
		return c[chain]
	}
	return 0
}

func (c clock) covers(other clock) bool {
	for chain, position := range other {
		if position > c.at(chain) {
			return false
		}
	}
	return true
}

func (c clock) join(other clock) clock {
	if c.covers(other) {
		return c
	} else if other.covers(c) {
		return other
	}
	if len(c) < len(other) {
		c, other = other, c
	}
	joined := slices.Clone(c)
	for chain, position := range other {
		joined[chain] = max(joined[chain], position)
	}
	return joined
}

func (c clock) advanced(chain int) clock {
	next := make(clock, max(len(c), chain+1))
	copy(next, c)
	next[chain]++
	return next
}

// An event is a step of this run, offered or taken.
type event struct {
	Step
	token     Token
	spans     []Span
	signature uint64 // the same in each round of a loop that polls
	past      clock
	asleep    bool
	involved  bool
	wokenBy   []*event

	// Once it is taken.
	node, chain int
	vain        bool // it was in a round of polls that changed nothing, and so counts as never taken
	overlooks   bool // it found nothing, although it could have
	released    clock
}

func (e *event) conflicts(other *event) bool {
	return e.Object == other.Object && (e.Writes || other.Writes) && Meet(e.spans, other.spans)
}

// Meet reports whether two ascending lists of spans overlap.
func Meet(a, b []Span) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End <= b[0].Start:
			a = a[1:]
		case b[0].End <= a[0].Start:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}

func (e *event) precedes(c clock) bool { return c.at(e.chain) >= e.past[e.chain] }

// A history is the steps that were taken, in chains within which each happens before the next.
// A transfer lands apart from its rank, so ranks would not do as chains. Each has an empty one for its own moments.
type history struct{ chains [][]*event }

func (h *history) newChain() int {
	h.chains = append(h.chains, nil)
	return len(h.chains) - 1
}

func (h *history) add(e *event) {
	e.chain = slices.IndexFunc(h.chains, func(chain []*event) bool { return len(chain) > 0 && chain[len(chain)-1].precedes(e.past) })
	if e.chain < 0 {
		e.chain = h.newChain()
	}
	e.past = e.past.advanced(e.chain)
	h.chains[e.chain] = append(h.chains[e.chain], e)
}

// rivals gives the taken steps that conflict with e, and that nothing else orders before it.
func (h *history) rivals(e *event) (found []*event) {
	for index, chain := range h.chains {
		for _, taken := range chain[min(int(e.past.at(index)), len(chain)):] {
			if !taken.vain && taken.conflicts(e) {
				found = append(found, taken)
			}
		}
	}
	return found
}

// Mix folds values into a hash.
func Mix(hash uint64, values ...uint64) uint64 {
	for _, value := range values {
		hash = scramble(scramble(hash) + value)
	}
	return hash
}

func scramble(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}
