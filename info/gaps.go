package info

import "math/bits"

// gaps are the deleted places of a list, in a Fenwick tree: node i counts those among the i&-i places that end with number i, from 1.
type gaps struct {
	count int
	tree  []int32 // nil if there are none
}

func (g *gaps) add(place, length int) {
	if g.count++; g.tree == nil {
		g.tree = make([]int32, length+1)
	}
	for i := place + 1; i < len(g.tree); i += i & -i {
		g.tree[i]++
	}
}

// extend follows an addition to the list.
func (g *gaps) extend() {
	if g.tree == nil {
		return
	}
	node, within := len(g.tree), int32(0)
	for step := 1; step < node&-node; step *= 2 {
		within += g.tree[node-step]
	}
	g.tree = append(g.tree, within)
}

// placeOf finds item n, counting from 0 and passing over the gaps.
func (g *gaps) placeOf(n int) (place int) {
	if g.tree == nil {
		return n
	}
	for step := 1 << bits.Len(uint(len(g.tree))); step > 0; step /= 2 {
		if place+step < len(g.tree) {
			if items := step - int(g.tree[place+step]); items <= n {
				place, n = place+step, n-items
			}
		}
	}
	return place
}
