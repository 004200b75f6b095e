// Package ordered keeps values by address, at a logarithmic cost in whatever order they come and go.
package ordered

import "iter"

// A Tree is a treap whose links are indexes, so that it may lie in the segment. Keys may repeat. Nil or zeroed memory is an empty one.
type Tree[T any] []Node[T]

// A Node is room for one value. The first is the tree's header: its key counts the nodes that have ever been used,
// and its links are the root and the first free node.
type Node[T any] struct {
	key         uintptr
	left, right int32
	value       T
}

// Full reports whether Insert would move the tree to Go's heap. A copy at the start of a longer slice is the same tree.
func (t Tree[T]) Full() bool { return len(t) == 0 || t[0].right == 0 && int(t[0].key)+1 == len(t) }

// Insert puts a value after all others of its key.
func (t *Tree[T]) Insert(key uintptr, value T) {
	if t.Full() {
		*t = append(*t, make(Tree[T], max(len(*t), 2))...)
	}
	nodes := *t
	header, added := &nodes[0], nodes[0].right
	if added != 0 {
		header.right = nodes[added].right
	} else {
		header.key++
		added = int32(header.key)
	}
	nodes[added] = Node[T]{key: key, value: value}
	before, after := nodes.split(header.left, key)
	header.left = nodes.join(nodes.join(before, added), after)
}

// Delete removes the latest value of a key.
func (t Tree[T]) Delete(key uintptr) (value T, found bool) {
	link := t.floor(key)
	if link == nil || t[*link].key != key {
		return value, false
	}
	index, gone := *link, t[*link]
	*link = t.join(gone.left, gone.right)
	t[index], t[0].right = Node[T]{right: t[0].right}, index
	return gone.value, true
}

// Floor gives the last value whose key is at most the given one, or nil. It is valid until the tree changes.
func (t Tree[T]) Floor(key uintptr) *T {
	if link := t.floor(key); link != nil {
		return &t[*link].value
	}
	return nil
}

// DownFrom visits the Floor of a key, and then all that come before it.
func (t Tree[T]) DownFrom(key uintptr) iter.Seq[*T] {
	return func(yield func(*T) bool) { _ = len(t) > 0 && t.descend(t[0].left, key, yield) }
}

// Backward visits every value, the last first.
func (t Tree[T]) Backward() iter.Seq[*T] { return t.DownFrom(^uintptr(0)) }

func (t Tree[T]) descend(root int32, key uintptr, yield func(*T) bool) bool {
	for ; root != 0; root = t[root].left {
		if n := &t[root]; n.key <= key && (!t.descend(n.right, key, yield) || !yield(&n.value)) {
			return false
		}
	}
	return true
}

func (t Tree[T]) floor(key uintptr) (found *int32) {
	if len(t) == 0 {
		return nil
	}
	for link := &t[0].left; *link != 0; {
		if n := &t[*link]; n.key <= key {
			found, link = link, &n.right
		} else {
			link = &n.left
		}
	}
	return found
}

func (t Tree[T]) split(root int32, key uintptr) (upTo, after int32) {
	if root == 0 {
		return 0, 0
	}
	n := &t[root]
	if n.key <= key {
		n.right, after = t.split(n.right, key)
		return root, after
	}
	upTo, n.left = t.split(n.left, key)
	return upTo, root
}

func (t Tree[T]) join(before, after int32) int32 {
	switch {
	case before == 0 || after == 0:
		return before | after
	case priority(before) > priority(after):
		t[before].right = t.join(t[before].right, after)
		return before
	default:
		t[after].left = t.join(before, t[after].left)
		return after
	}
}

// priority is a hash, and so the same in every process and every run.
func priority(index int32) uint64 {
	const odd = 0x9e3779b97f4a7c15
	mixed := uint64(index) * odd
	return (mixed ^ mixed>>32) * odd
}
