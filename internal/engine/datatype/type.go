// Package datatype describes how typed data lies in memory, and copies it. A Type is flattened when
// it is made, with regular strides kept as strides, so its cost does not depend on its counts.
package datatype

import "math"

// A Type is an immutable MPI type map.
type Type struct {
	name      string
	code      Code   // of a predefined type
	serial    uint64 // tells derived types apart
	element   Code   // of the one predefined type that it is made of
	basic     Code   // like element, with pairs taken apart
	kind      Kind
	scattered bool
	flat      bool
	size      int
	basics    int // number of basic elements
	alignment int
	bounds    interval
	lower     markers
	upper     markers
	data      interval
	root      [1]layout // an array, so that it can be another layout's parts without allocating
	terms     []term    // the type signature of a pair or a mixed type
	digest    digest    // of a derived, mixed type
}

// Name gives the C name of a predefined type, and describes a derived one.
func (t *Type) Name() string {
	switch {
	case t.Predefined():
		return t.name
	case t.element != 0:
		return "a type derived from " + t.Element().name
	}
	return "a derived type"
}

// Size is the number of bytes of data in one item.
func (t *Type) Size() int { return t.size }

// Extent is the distance from one item to the next. It may be negative.
func (t *Type) Extent() int { return t.bounds.hi - t.bounds.lo }

// LowerBound is the displacement at which an item nominally begins.
func (t *Type) LowerBound() int { return t.bounds.lo }

// TrueLowerBound is the displacement of the lowest byte of data.
func (t *Type) TrueLowerBound() int { return t.data.lo }

// TrueExtent is the number of bytes from the lowest byte of data to the highest.
func (t *Type) TrueExtent() int { return t.data.hi - t.data.lo }

// Alignment is the strictest that C asks for any element.
func (t *Type) Alignment() int { return max(t.alignment, 1) }

// Predefined reports whether t is one of the package's variables.
func (t *Type) Predefined() bool { return t.code != 0 }

// IsFlat reports a basic type, of which any number is one run that begins at the buffer.
func (t *Type) IsFlat() bool { return t.flat }

// Scattered reports whether t was made with displacements that may be differences of addresses.
func (t *Type) Scattered() bool { return t.scattered }

// Element is the one predefined type that t is made of, or nil if t is mixed or empty. A pair counts as one.
func (t *Type) Element() *Type { return ByCode(t.element) }

// Code identifies a predefined type in every process. It is 0 for a derived type.
func (t *Type) Code() Code { return t.code }

// Kind tells how to read a predefined type. It is Opaque for a derived type.
func (t *Type) Kind() Kind { return t.kind }

// Members gives the types of the value and of the index of a type of kind Pair.
func (t *Type) Members() (value, index *Type) { return t.terms[0].of, t.terms[1].of }

// Fits reports whether count items can be addressed without overflow.
func (t *Type) Fits(count int) bool {
	if count <= math.MaxInt32 && t.size <= math.MaxInt32 && t.Extent() == t.size {
		return true
	}
	var c checked
	c.mul(count, t.size)
	c.spread(t.data, 0, max(count, 1), t.Extent())
	return !c.overflow
}

// An interval is the displacements from lo up to, but without, hi.
type interval struct{ lo, hi int }

func (i interval) union(other interval) interval {
	return interval{min(i.lo, other.lo), max(i.hi, other.hi)}
}

// markers are the entries of a type map that fix one of its bounds, through later constructors too.
type markers struct {
	present     bool
	first, last int // the lowest displacement and the highest
}

// checked does arithmetic and remembers whether any of it overflowed.
type checked struct{ overflow bool }

func (c *checked) add(a, b int) int {
	sum := a + b
	c.overflow = c.overflow || (sum > a) != (b > 0)
	return sum
}

func (c *checked) mul(a, b int) int {
	product := a * b
	c.overflow = c.overflow || a != 0 && (product/a != b || a == -1 && b == math.MinInt)
	return product
}

// spread gives what count copies of i cover, the first moved by offset and the rest stride apart.
func (c *checked) spread(i interval, offset, count, stride int) interval {
	last := c.mul(count-1, stride)
	return interval{c.add(c.add(i.lo, offset), min(last, 0)), c.add(c.add(i.hi, offset), max(last, 0))}
}
