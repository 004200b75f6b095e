package datatype

import (
	"slices"

	"pgregory.net/rapid"
)

// A typeMap is a datatype as the standard defines it: a plain list of entries and markers.
type typeMap struct {
	entries      []entry
	lower, upper []int
}

type entry struct {
	of *Type
	at int
}

func (m *typeMap) place(other typeMap, at, count int) {
	for i := range count {
		shift := at + i*other.extent()
		for _, e := range other.entries {
			m.entries = append(m.entries, entry{e.of, e.at + shift})
		}
		for _, at := range other.lower {
			m.lower = append(m.lower, at+shift)
		}
		for _, at := range other.upper {
			m.upper = append(m.upper, at+shift)
		}
	}
}

// offsets lists the displacement of every byte of count items, in packing order.
func (m typeMap) offsets(count int) []int {
	var all typeMap
	all.place(m, 0, count)
	offsets := []int{}
	for _, e := range all.entries {
		for i := range e.of.Size() {
			offsets = append(offsets, e.at+i)
		}
	}
	return offsets
}

func (m typeMap) trueBounds() (lo, hi int) {
	if ends := m.ends(); len(ends) > 0 {
		return slices.Min(ends), slices.Max(ends) + 1
	}
	return 0, 0
}

// ends lists the first and last byte of each entry.
func (m typeMap) ends() (ends []int) {
	for _, e := range m.entries {
		ends = append(ends, e.at, e.at+e.of.Size()-1)
	}
	return ends
}

func (m typeMap) bounds() (lo, hi int) {
	lo, hi = m.trueBounds()
	if all := slices.Concat([]int{lo, hi}, m.lower, m.upper); len(m.entries) > 0 {
		lo, hi = slices.Min(all), slices.Max(all)
	}
	if len(m.lower) > 0 {
		lo = slices.Min(m.lower)
	}
	if len(m.upper) > 0 {
		return lo, slices.Max(m.upper)
	}
	alignment := 1
	for _, e := range m.entries {
		alignment = max(alignment, e.of.Alignment())
	}
	for (hi-lo)%alignment != 0 {
		hi++
	}
	return lo, hi
}

func (m typeMap) extent() int {
	lo, hi := m.bounds()
	return hi - lo
}

func (m typeMap) resized(lo, extent int) typeMap {
	return typeMap{m.entries, []int{lo}, []int{lo + extent}}
}

func must(t *Type, err error) *Type {
	if err != nil {
		panic(err)
	}
	return t
}

// drawType makes a type and its model with the same constructors.
func drawType(t *rapid.T, depth int) (*Type, typeMap) {
	between := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "n") }
	if depth == 0 {
		leaf := rapid.SampledFrom([]*Type{CChar, CShort, CInt, Float64, CLongDouble, ShortInt, DoubleInt, TwoInt}).Draw(t, "leaf")
		if leaf.Kind() != Pair {
			return leaf, typeMap{entries: []entry{{leaf, 0}}}
		}
		value, index := leaf.Members()
		return leaf, typeMap{entries: []entry{{value, 0}, {index, max(value.Size(), 4)}}}
	}
	old, oldMap := drawType(t, between(0, depth-1))
	count, length, stride := between(0, 4), between(0, 3), between(-4, 6)
	lengths, places, types := make([]int, count), make([]int, count), make([]*Type, count)
	var m typeMap
	switch constructor := between(0, 7); constructor {
	case 0:
		m.place(oldMap, 0, count)
		return must(Contiguous(count, old)), m
	case 1:
		for i := range count {
			m.place(oldMap, i*stride*oldMap.extent(), length)
		}
		return must(Vector(count, length, stride, old)), m
	case 2:
		for i := range count {
			m.place(oldMap, i*stride*3, length)
		}
		return must(Hvector(count, length, stride*3, old)), m
	case 3:
		for i := range count {
			lengths[i], places[i] = between(0, 2), between(-3, 8)
			m.place(oldMap, places[i]*oldMap.extent(), lengths[i])
		}
		return must(Indexed(lengths, places, old)), m
	case 4:
		for i := range count {
			places[i] = 4 * between(-3, 8)
			m.place(oldMap, places[i], length)
		}
		return must(HindexedBlock(length, places, old)), m
	case 5:
		for i := range count {
			switch between(0, 5) {
			case 4:
				types[i], oldMap = LowerMarker, typeMap{lower: []int{0}}
			case 5:
				types[i], oldMap = UpperMarker, typeMap{upper: []int{0}}
			default:
				types[i], oldMap = drawType(t, between(0, depth-1))
			}
			lengths[i], places[i] = between(0, 2), between(-16, 40)
			m.place(oldMap, places[i], lengths[i])
		}
		return must(Struct(lengths, places, types)), m
	case 6:
		lo, extent := between(-8, 8), between(-8, 32)
		return must(Resized(old, lo, extent)), oldMap.resized(lo, extent)
	}
	return Dup(old), oldMap
}
