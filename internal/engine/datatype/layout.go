package datatype

import "sort"

// A layout is count repetitions, stride apart, of either a dense run or a list of smaller layouts.
type layout struct {
	offset int
	count  int
	stride int
	length int      // packed bytes in one repetition
	parts  []layout // nil for a dense run
	start  int      // packed bytes before this layout among its siblings
}

func (l *layout) dense() bool { return l.parts == nil && l.count <= 1 }

// repeated gives the layout of count items of t, stride apart.
func (t *Type) repeated(count, stride int) layout {
	l := t.root[0]
	switch {
	case count == 1:
	case l.dense() && stride == l.length:
		l.length *= count
	case l.count == 1:
		l.count, l.stride = count, stride
	case l.count*l.stride == stride:
		l.count *= count
	default:
		return layout{count: count, stride: stride, length: t.size, parts: t.root[:]}
	}
	return l
}

// absorb extends l by next, if that continues its run or its stride.
func (l *layout) absorb(next layout) bool {
	switch {
	case l.parts != nil || !next.dense():
		return false
	case l.count == 1 && next.offset == l.offset+l.length:
		l.length += next.length
	case next.length != l.length:
		return false
	case l.count == 1:
		l.count, l.stride = 2, next.offset-l.offset
	case next.offset == l.offset+l.count*l.stride:
		l.count++
	default:
		return false
	}
	return true
}

// partAt finds the part that holds a packed position within one repetition.
func (l *layout) partAt(position int) int {
	if position == 0 {
		return 0
	}
	return sort.Search(len(l.parts), func(i int) bool { return l.parts[i].start > position }) - 1
}

// walk visits the runs of the layout placed at origin, from the packed position skip on, until visit
// returns false.
func (l *layout) walk(origin, skip int, visit func(offset, length int) bool) bool {
	first, skip := skip/l.length, skip%l.length
	for i := first; i < l.count; i++ {
		at := origin + l.offset + i*l.stride
		if l.parts == nil && !visit(at+skip, l.length-skip) {
			return false
		}
		for p := max(l.partAt(skip), 0); p < len(l.parts); p++ {
			if part := &l.parts[p]; !part.walk(at, max(skip-part.start, 0), visit) {
				return false
			}
		}
		skip = 0
	}
	return true
}

// ascent gives what the layout covers, and whether each byte lies beyond those packed before it.
func (l *layout) ascent() (covered interval, ascending bool) {
	covered = interval{0, l.length}
	for i := range l.parts {
		part, ascending := l.parts[i].ascent()
		if i == 0 {
			covered = interval{part.lo, part.lo}
		}
		if !ascending || part.lo < covered.hi {
			return interval{}, false
		}
		covered.hi = part.hi
	}
	ascending = l.count <= 1 || l.stride >= covered.hi-covered.lo
	return interval{l.offset + covered.lo, l.offset + covered.hi + (l.count-1)*l.stride}, ascending
}

// Ascending reports whether each byte of an item lies beyond those that are packed before it.
func (t *Type) Ascending() bool {
	_, ascending := t.root[0].ascent()
	return ascending
}

// Strides describes a type whose data is equal runs, each beyond the one before.
type Strides struct{ offset, count, stride, length int } //c:mpi

// Strides reports whether the type is of that shape.
func (t *Type) Strides() (Strides, bool) {
	l := &t.root[0]
	return Strides{l.offset, l.count, l.stride, l.length}, t.size > 0 && l.parts == nil && (l.count == 1 || l.stride >= l.length)
}
