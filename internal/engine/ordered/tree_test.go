package ordered

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAgreesWithASortedList(t *testing.T) {
	type entry struct {
		key    uintptr
		number int
	}
	rapid.Check(t, func(t *rapid.T) {
		var tree Tree[entry]
		var list []entry // the last first
		for number, step := range rapid.SliceOfN(rapid.IntRange(-12, 20), 40, 200).Draw(t, "steps") {
			key := uintptr(max(step, -step))
			at := slices.IndexFunc(append(slices.Clone(list), entry{}), func(e entry) bool { return e.key <= key })
			var below []entry
			for e := range tree.DownFrom(key) {
				below = append(below, *e)
			}
			if floor := tree.Floor(key); !slices.Equal(below, list[at:]) || (floor == nil) != (below == nil) || floor != nil && *floor != below[0] {
				t.Fatalf("from %d of %v: the floor is %v, and below are %v", key, list, floor, below)
			}
			if step >= 0 {
				tree.Insert(key, entry{key, number})
				list = slices.Insert(list, at, entry{key, number})
			} else if gone, found := tree.Delete(key); found != (below != nil && below[0].key == key) || found && gone != below[0] {
				t.Fatalf("deleting %d from %v gave %v, %v", key, list, gone, found)
			} else if found {
				list = slices.Delete(list, at, at+1)
			}
		}
	})
}

func (t Tree[T]) height(root int32) int {
	if root == 0 {
		return 0
	}
	return 1 + max(t.height(t[root].left), t.height(t[root].right))
}

func TestStaysShallowAndReusesItsNodes(t *testing.T) {
	const count = 1<<16 - 1
	var tree Tree[int]
	for _, stride := range []int{1, -1, 7919} {
		for i := range count {
			tree.Insert(uintptr(i*stride&count), i)
		}
		if height := tree.height(tree[0].left); height > 64 || len(tree) != count+1 {
			t.Errorf("with stride %d, the height is %d and there are %d nodes", stride, height, len(tree))
		}
		for i := range count {
			tree.Delete(uintptr(i * stride & count))
		}
	}
}
