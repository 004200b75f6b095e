package datatype

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"sync"
)

// Overlap reports whether a byte of data belongs to both buffers.
func Overlap(a, b Buffer) bool {
	if a.Size() == 0 || b.Size() == 0 {
		return false
	}
	shift := int(uintptr(b.Base) - uintptr(a.Base))
	if a.Type.flat && b.Type.flat {
		return shift < a.Size() && -shift < b.Size()
	}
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
	return remember(question{a.shape(), b.shape(), shift}, func() bool { return runsMeet(a, b, shift) })
}

func runsMeet(a, b Buffer, shift int) bool {
	next, stop := iter.Pull2(b.runsByOffset())
	defer stop()
	otherOffset, otherLength, more := next()
	for offset, length := range a.runsByOffset() {
		for more && otherOffset+shift+otherLength <= offset {
			otherOffset, otherLength, more = next()
		}
		if !more || otherOffset+shift < offset+length {
			return more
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
	if extent := b.Type.Extent(); max(extent, -extent) >= b.Type.TrueExtent() {
		b.Count = 1
	}
	return remember(question{a: b.shape()}, func() bool {
		if b.ascending() {
			return false
		}
		end := math.MinInt
		for offset, length := range b.runsByOffset() {
			if offset < end {
				return true
			}
			end = offset + length
		}
		return false
	})
}

func (b Buffer) ascending() bool {
	l := b.layout()
	_, ascending := l.ascent()
	return ascending
}

func (b Buffer) runsByOffset() iter.Seq2[int, int] {
	if b.ascending() {
		return b.Runs()
	}
	var runs []interval
	for offset, length := range b.Runs() {
		runs = append(runs, interval{offset, offset + length})
	}
	slices.SortFunc(runs, func(x, y interval) int { return cmp.Compare(x.lo, y.lo) })
	return func(yield func(offset, length int) bool) {
		for _, run := range runs {
			if !yield(run.lo, run.hi-run.lo) {
				return
			}
		}
	}
}

// A shape is a buffer without its address. It does not keep the type alive.
type shape struct {
	code   Code
	serial uint64
	count  int
}

func (b Buffer) shape() shape { return shape{b.Type.code, b.Type.serial, b.Count} }

type question struct {
	a, b  shape
	shift int
}

const maxAnswers = 1 << 14

var answers struct {
	sync.Mutex
	known map[question]bool
}

// remember keeps answers that cost a pass over every run, since a halo exchange asks the same
// questions at each step.
func remember(q question, find func() bool) bool {
	answers.Lock()
	answer, known := answers.known[q]
	answers.Unlock()
	if known {
		return answer
	}
	answer = find()
	answers.Lock()
	defer answers.Unlock()
	if answers.known == nil || len(answers.known) == maxAnswers {
		answers.known = map[question]bool{}
	}
	answers.known[q] = answer
	return answer
}
