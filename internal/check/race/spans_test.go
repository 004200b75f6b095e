package race

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The model of a list of spans is a set of the bytes 0 to 63.
func setOf(spans ...span) (set uint64) {
	for _, s := range spans {
		set |= (1<<(s.end-s.start) - 1) << s.start
	}
	return set
}

var anySpan = rapid.Custom(func(t *rapid.T) span {
	start := rapid.Uint64Range(0, 55).Draw(t, "start")
	return span{start, start + rapid.Uint64Range(1, 8).Draw(t, "size")}
})

func TestSpansAreSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		is := func(what string, list []span, want uint64) {
			for i := 1; i < len(list); i++ {
				if list[i-1].end >= list[i].start {
					t.Fatalf("%s: %v is not sorted and apart", what, list)
				}
			}
			if setOf(list...) != want {
				t.Fatalf("%s: got %v, want %b", what, list, want)
			}
		}
		raw, one := rapid.SliceOfN(anySpan, 0, 6).Draw(t, "a"), anySpan.Draw(t, "one")
		a, b := tidy(slices.Clone(raw)), tidy(rapid.SliceOfN(anySpan, 0, 6).Draw(t, "b"))
		is("tidy", a, setOf(raw...))
		is("with", with(slices.Clone(a), one), setOf(a...)|setOf(one))
		is("without", without(slices.Grow(slices.Clone(a), 1), one), setOf(a...)&^setOf(one))
		if got, want := covers(a, b), setOf(b...)&^setOf(a...) == 0; got != want {
			t.Fatalf("covers is %v", got)
		}
		common := setOf(a...) & setOf(b...)
		if bytes, found := overlap(a, b); found != (common != 0) || setOf(bytes)&^common != 0 {
			t.Fatalf("overlap gives %v, %v", bytes, found)
		}
	})
}
