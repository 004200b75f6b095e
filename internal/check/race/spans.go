package race

import (
	"cmp"
	"slices"
	"sort"
)

// A span is the bytes from start up to end. Lists of spans are sorted, and no two touch.
type span struct{ start, end uint64 }

// tidy makes a list of any spans.
func tidy(spans []span) []span {
	apart := 1
	for apart < len(spans) && spans[apart-1].end < spans[apart].start {
		apart++
	}
	if apart >= len(spans) {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	list := spans[:0]
	for _, s := range spans {
		if last := len(list) - 1; last >= 0 && s.start <= list[last].end {
			list[last].end = max(list[last].end, s.end)
		} else {
			list = append(list, s)
		}
	}
	return list
}

// after is the index of the first span that ends beyond a position.
func after(list []span, position uint64) int {
	if len(list) == 0 || list[0].end > position {
		return 0
	}
	return sort.Search(len(list), func(i int) bool { return list[i].end > position })
}

// overlap gives the first bytes that are in both lists.
func overlap(a, b []span) (span, bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 || a[0].start >= b[len(b)-1].end || b[0].start >= a[len(a)-1].end {
		return span{}, false
	}
	for _, s := range a {
		if len(b) > 0 && b[0].end <= s.start { // lists that interleave need no search
			b = b[1:]
		}
		if b = b[after(b, s.start):]; len(b) > 0 && b[0].start < s.end {
			return span{max(s.start, b[0].start), min(s.end, b[0].end)}, true
		}
	}
	return span{}, false
}

func covers(outer, inner []span) bool {
	if slices.Equal(outer, inner) {
		return true
	}
	for _, s := range inner {
		if outer = outer[after(outer, s.start):]; len(outer) == 0 || outer[0].start > s.start || outer[0].end < s.end {
			return false
		}
	}
	return true
}

// with adds a span. The list must have room for one more.
func with(list []span, s span) []span {
	first := sort.Search(len(list), func(i int) bool { return list[i].end >= s.start })
	last := first
	for ; last < len(list) && list[last].start <= s.end; last++ {
		s = span{min(s.start, list[last].start), max(s.end, list[last].end)}
	}
	return slices.Replace(list, first, last, s)
}

// without removes a span. If the list has no room for one more, it may lose the rest of a span too.
func without(list []span, s span) []span {
	first := after(list, s.start)
	last := first
	for last < len(list) && list[last].start < s.end {
		last++
	}
	if first == last {
		return list
	}
	kept := make([]span, 0, 2)
	if list[first].start < s.start {
		kept = append(kept, span{list[first].start, s.start})
	}
	if list[last-1].end > s.end && len(list)-(last-first)+len(kept) < cap(list) {
		kept = append(kept, span{s.end, list[last-1].end})
	}
	return slices.Replace(list, first, last, kept...)
}
