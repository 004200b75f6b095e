// Package ordered keeps values by address, at a logarithmic cost in whatever order they come and go.
package ordered

import "iter"

// A Tree is a treap whose links are indexes, so that it may lie in the segment. Each value has the addresses from its start up
// to its end. Starts may repeat, and spans may overlap. Nil or zeroed memory is an empty tree. A pointer to a value lasts until the tree changes.
type Tree[T any] []Node[T]

// A Node is room for one value. The first is the tree's header: its start counts the nodes that have ever been used,
// and its links are the root and the first free node.
type Node[T any] struct {
	start, end  uintptr
	reach       uintptr // the highest end in its subtree
	left, right int32
	value       T
}

// Empty reports whether the tree has no value.
func (t Tree[T]) Empty() bool { return t.root() == 0 }

// Full reports whether Insert would move the tree to Go's heap. A copy at the start of a longer slice is the same tree.
func (t Tree[T]) Full() bool { return len(t) == 0 || t[0].right == 0 && int(t[0].start)+1 == len(t) }

// Insert puts a value after all others of its start.
func (t *Tree[T]) Insert(start, end uintptr, value T) {
	if t.Full() {
		*t = append(*t, make(Tree[T], max(len(*t), 2))...)
	}
	nodes := *t
	header, added := &nodes[0], nodes[0].right
	if added != 0 {
		header.right = nodes[added].right
	} else {
		header.start++
		added = int32(header.start)
	}
	nodes[added] = Node[T]{start: start, end: end, reach: end, value: value}
	before, after := nodes.split(header.left, start)
	header.left = nodes.join(nodes.join(before, added), after)
}

// Delete removes the latest value of a start.
func (t Tree[T]) Delete(start uintptr) (value T, found bool) {
	return t.DeleteFunc(start, func(*T) bool { return true })
}

// DeleteFunc removes the latest value of a start that matches.
func (t Tree[T]) DeleteFunc(start uintptr, matches func(*T) bool) (value T, found bool) {
	if t.Empty() {
		return value, false
	}
	gone := t.unlink(&t[0].left, start, matches)
	if gone != 0 {
		value, t[gone], t[0].right = t[gone].value, Node[T]{right: t[0].right}, gone
	}
	return value, gone != 0
}

func (t Tree[T]) unlink(link *int32, start uintptr, matches func(*T) bool) (gone int32) {
	root := *link
	if root == 0 {
		return 0
	}
	n := &t[root]
	if n.start <= start {
		gone = t.unlink(&n.right, start, matches)
	}
	if gone == 0 && n.start == start && matches(&n.value) {
		*link = t.join(n.left, n.right)
		return root
	}
	if gone == 0 && n.start >= start {
		gone = t.unlink(&n.left, start, matches)
	}
	t.measure(n)
	return gone
}

// Floor gives the last value that starts at an address or below, or nil.
func (t Tree[T]) Floor(address uintptr) *T {
	floor, _ := t.Around(address)
	return floor
}

// Around gives the Floor of an address and the value after that. Either may be nil.
func (t Tree[T]) Around(address uintptr) (floor, next *T) {
	for at := t.root(); at != 0; {
		if n := &t[at]; n.start <= address {
			floor, at = &n.value, n.right
		} else {
			next, at = &n.value, n.left
		}
	}
	return floor, next
}

// Holding gives the last value that holds an address, or nil.
func (t Tree[T]) Holding(address uintptr) *T { return t.Last(address, address+1) }

// Last gives the last value that ends beyond start and starts before end, or nil.
func (t Tree[T]) Last(start, end uintptr) *T { return t.last(t.root(), start, end) }

func (t Tree[T]) last(root int32, start, end uintptr) *T {
	for ; root != 0 && t[root].reach > start; root = t[root].left {
		if n := &t[root]; n.start < end {
			if later := t.last(n.right, start, end); later != nil {
				return later
			} else if n.end > start {
				return &n.value
			}
		}
	}
	return nil
}

// Overlapping visits the values that end beyond start and start before end, the last first.
func (t Tree[T]) Overlapping(start, end uintptr) iter.Seq[*T] {
	return func(yield func(*T) bool) { t.descend(t.root(), start, end, yield) }
}

// Backward visits every value, the last first.
func (t Tree[T]) Backward() iter.Seq[*T] { return t.Overlapping(0, ^uintptr(0)) }

func (t Tree[T]) descend(root int32, start, end uintptr, yield func(*T) bool) bool {
	for ; root != 0 && t[root].reach > start; root = t[root].left {
		if n := &t[root]; n.start < end && (!t.descend(n.right, start, end, yield) || n.end > start && !yield(&n.value)) {
			return false
		}
	}
	return true
}

func (t Tree[T]) root() int32 {
	if len(t) == 0 {
		return 0
	}
	return t[0].left
}

// measure counts on the header to have no reach.
func (t Tree[T]) measure(n *Node[T]) { n.reach = max(n.end, t[n.left].reach, t[n.right].reach) }

func (t Tree[T]) split(root int32, start uintptr) (upTo, after int32) {
	if root == 0 {
		return 0, 0
	}
	n := &t[root]
	if n.start <= start {
		upTo = root
		n.right, after = t.split(n.right, start)
	} else {
		after = root
		upTo, n.left = t.split(n.left, start)
	}
	t.measure(n)
	return upTo, after
}

func (t Tree[T]) join(before, after int32) (root int32) {
	switch {
	case before == 0 || after == 0:
		return before | after
	case priority(before) > priority(after):
		root, t[before].right = before, t.join(t[before].right, after)
	default:
		root, t[after].left = after, t.join(before, t[after].left)
	}
	t.measure(&t[root])
	return root
}

// priority is a hash, and so the same in every process and every run.
func priority(index int32) uint64 {
	const odd = 0x9e3779b97f4a7c15
	mixed := uint64(index) * odd
	return (mixed ^ mixed>>32) * odd
}
