package ordered

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type entry struct {
	start, end uintptr
	number     int
}

func pointee(e *entry) []entry {
	if e == nil {
		return nil
	}
	return []entry{*e}
}

func TestAgreesWithASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tree Tree[entry]
		var list []entry // the last first
		for number, step := range rapid.SliceOfN(rapid.IntRange(-12, 20), 40, 200).Draw(t, "steps") {
			start := uintptr(max(step, -step))
			end := start + uintptr(rapid.IntRange(0, 6).Draw(t, "size"))
			at := slices.IndexFunc(append(slices.Clone(list), entry{}), func(e entry) bool { return e.start <= start })
			if floor, next := tree.Around(start); !slices.Equal(pointee(floor), list[at:min(at+1, len(list))]) || !slices.Equal(pointee(next), list[max(at-1, 0):at]) {
				t.Fatalf("around %d of %v are %v and %v", start, list, floor, next)
			}
			var got []entry
			for e := range tree.Overlapping(start, end) {
				got = append(got, *e)
			}
			want := slices.DeleteFunc(slices.Clone(list), func(e entry) bool { return e.end <= start || e.start >= end })
			if last := tree.Last(start, end); !slices.Equal(got, want) || !slices.Equal(pointee(last), want[:min(1, len(want))]) || tree.Empty() != (len(list) == 0) {
				t.Fatalf("%d..%d of %v overlaps %v, and last %v", start, end, list, got, last)
			}
			if step >= 0 {
				tree.Insert(start, end, entry{start, end, number})
				list = slices.Insert(list, at, entry{start, end, number})
				continue
			}
			at = slices.IndexFunc(list, func(e entry) bool { return e.start == start && e.end >= end })
			if gone, found := tree.DeleteFunc(start, func(e *entry) bool { return e.end >= end }); found != (at >= 0) || found && gone != list[at] {
				t.Fatalf("deleting %d..%d from %v gave %v, %v", start, end, list, gone, found)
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
			tree.Insert(uintptr(i*stride&count), count+1, i)
		}
		if height := tree.height(tree[0].left); height > 64 || len(tree) != count+1 {
			t.Errorf("with stride %d, the height is %d and there are %d nodes", stride, height, len(tree))
		}
		for i := range count {
			tree.Delete(uintptr(i * stride & count))
		}
	}
}
