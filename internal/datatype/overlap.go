package datatype

import (
	"cmp"
	"slices"
	"sort"
)

// Overlap reports whether a byte of data belongs to both buffers.
func Overlap(a, b Buffer) bool {
	if a.Size() == 0 || b.Size() == 0 {
		return false
	}
	shift := int(uintptr(b.Base) - uintptr(a.Base))
	aLo, aHi := a.Span()
	bLo, bHi := b.Span()
	if aHi <= bLo+shift || bHi+shift <= aLo {
		return false
	}
	x, y := a.layout(), b.layout()
	y.offset += shift
	if x.parts == nil && y.parts == nil {
		if x.count == 1 {
			x.stride = y.stride
		}
		if y.count == 1 || y.stride == x.stride {
			// Block i of x meets block j of y where (i-j)*stride is in this range.
			apart := y.offset - x.offset
			return hasMultiple(x.stride, 1-y.count, x.count-1, apart-x.length+1, apart+y.length-1)
		}
	}
	runs := a.sortedRuns()
	for i := 1; i < len(runs); i++ {
		runs[i].hi = max(runs[i].hi, runs[i-1].hi)
	}
	for offset, length := range b.Runs() {
		before := sort.Search(len(runs), func(i int) bool { return runs[i].lo >= offset+shift+length })
		if before > 0 && runs[before-1].hi > offset+shift {
			return true
		}
	}
	return false
}

// hasMultiple reports whether lo <= k*stride <= hi for some k from first to last.
func hasMultiple(stride, first, last, lo, hi int) bool {
	if stride < 0 {
		stride, first, last = -stride, -last, -first
	}
	k := first + sort.Search(last-first+1, func(i int) bool { return (first+i)*stride >= lo })
	return k <= last && k*stride <= hi
}

// OverlapsItself reports whether the buffer names a byte twice, as one that is written to must not.
func (b Buffer) OverlapsItself() bool {
	if b.Dense() {
		return false
	}
	if l := b.layout(); l.parts == nil {
		return max(l.stride, -l.stride) < l.length
	}
	if extent := b.Type.Extent(); b.Count == 1 || max(extent, -extent) >= b.Type.TrueExtent() {
		if b.Type.Ascending() {
			return false
		}
		b.Count = 1
	}
	runs := b.sortedRuns()
	for i := 1; i < len(runs); i++ {
		if runs[i].lo < runs[i-1].hi {
			return true
		}
	}
	return false
}

func (b Buffer) sortedRuns() []interval {
	var runs []interval
	for offset, length := range b.Runs() {
		runs = append(runs, interval{offset, offset + length})
	}
	slices.SortFunc(runs, func(x, y interval) int { return cmp.Compare(x.lo, y.lo) })
	return runs
}
