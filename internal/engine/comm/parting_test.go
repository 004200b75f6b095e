package comm

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func equal(a, b int) bool { return a == b }

func TestPartingIsAtTheSkippedCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		calls := rapid.SliceOfNDistinct(rapid.Int(), 3, 40, rapid.ID).Draw(t, "calls")
		count := rapid.IntRange(1, min(maxShift, (len(calls)-1)/2)).Draw(t, "count")
		at := rapid.IntRange(0, len(calls)-2*count-1).Draw(t, "at")
		ahead := slices.Delete(slices.Clone(calls), at, at+count)
		if gotAt, gotCount := skippedFrom(ahead, calls[:len(ahead)], true, equal); gotAt != at || gotCount != count {
			t.Fatalf("got %d calls from %d", gotCount, gotAt)
		}
		if _, count := skippedFrom(calls[:len(ahead)], ahead, true, equal); count != 0 {
			t.Fatal("the rank that made every call is said to have skipped some")
		}
	})
}

func TestRanksThatDifferOnlyNowHaveNotParted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		calls := rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "calls")
		first := append(slices.Clone(calls), rapid.IntRange(0, 2).Draw(t, "first"))
		if at, count := skippedFrom(first, append(calls, rapid.IntRange(0, 2).Draw(t, "second")), true, equal); count != 0 {
			t.Fatalf("got %d calls from %d", count, at)
		}
	})
}
