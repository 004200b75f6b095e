package search

import "slices"

// A Tree is the part of a search that is still open. Each run holds one more step back than the run that it branches
// from, so branches need nothing from each other, and any number can run at once. Only their ancestors are kept.
type Tree struct {
	patience int
	open     []*Branch // the deepest last
	doubted  map[uint64]bool
}

// A Branch is one run.
type Branch struct {
	parent *Branch
	at     int // the node of the parent whose step it holds back
	nodes  []Node
	taken  map[int]bool // the nodes from at on that have a branch
	Plan   Plan
}

// NewTree begins a search.
func NewTree() *Tree {
	return &Tree{patience: firstPatience, open: []*Branch{{}}, doubted: map[uint64]bool{}}
}

// Next gives a branch to run, or nil if none is known.
func (t *Tree) Next() *Branch {
	if len(t.open) == 0 {
		return nil
	}
	b := t.open[len(t.open)-1]
	t.open = slices.Delete(t.open, len(t.open)-1, len(t.open))
	if b.Plan.Patience = t.patience; b.parent != nil {
		b.Plan.Hold = append(slices.Clip(b.parent.Plan.Hold), b.parent.nodes[b.at].ID)
	}
	return b
}

// Retry gives back a branch whose run is not to count.
func (t *Tree) Retry(b *Branch) {
	if b.Plan.Patience == t.patience {
		t.open = append(t.open, b)
	}
}

// Open counts the branches that are known, and have yet to run.
func (t *Tree) Open() int { return len(t.open) }

// Repeats reports whether a branch's run began as its parent's did.
func (b *Branch) Repeats(trace *Trace) bool {
	if b.parent == nil {
		return true
	}
	before := b.parent.nodes
	return len(trace.Nodes) > b.at && trace.Nodes[b.at].Calls == before[b.at].Calls &&
		slices.EqualFunc(trace.Nodes[:b.at], before[:b.at], func(a, b Node) bool { return a.ID == b.ID && a.Calls == b.Calls })
}

// Add takes the trace of a branch that Repeats. It reports whether the search has had to start again.
func (t *Tree) Add(b *Branch, trace *Trace) (restarted bool) {
	if b.Plan.Patience != t.patience {
		return false
	}
	if trace.Outlasted && t.patience < lastPatience {
		t.patience, t.open = t.patience*8, []*Branch{{}}
		clear(t.doubted)
		return true
	}
	if b.Plan.Doubt != 0 {
		return false
	}
	b.nodes, b.taken = trace.Nodes, map[int]bool{}
	known, owner := len(t.open), b
	for at := trace.Useful - 1; at >= 0; at-- {
		for at < owner.at {
			owner = owner.parent
		}
		if trace.Nodes[at].Contested && !owner.taken[at] {
			owner.taken[at] = true
			t.open = append(t.open, &Branch{parent: owner, at: at})
		}
	}
	for _, loop := range trace.Loops {
		if !t.doubted[loop] && t.patience < doubtingPatience {
			t.doubted[loop] = true
			t.open = append(t.open, &Branch{at: len(trace.Nodes), Plan: Plan{Hold: b.Plan.Hold, Doubt: loop}})
		}
	}
	if len(t.open) > known {
		slices.SortStableFunc(t.open, func(a, b *Branch) int { return a.at - b.at })
	}
	return false
}
