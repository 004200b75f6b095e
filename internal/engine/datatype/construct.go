package datatype

import (
	"slices"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// Contiguous is count items of t, one after another.
func Contiguous(count int, t *Type) (*Type, error) {
	if count < 0 {
		return nil, fault.New(fault.Count, "the count is negative (%d)", count)
	}
	var b builder
	b.add(0, count, t.Extent(), t)
	return b.finish()
}

// Vector is count blocks of length items, which begin stride items apart.
func Vector(count, length, stride int, t *Type) (*Type, error) {
	return vector(count, length, stride, t.Extent(), t)
}

// Hvector is Vector with the stride in bytes.
func Hvector(count, length, stride int, t *Type) (*Type, error) {
	return vector(count, length, stride, 1, t)
}

func vector(count, length, stride, unit int, t *Type) (*Type, error) {
	if count < 0 {
		return nil, fault.New(fault.Count, "the count is negative (%d)", count)
	}
	if length < 0 {
		return nil, negativeLength(length)
	}
	block, err := Contiguous(length, t)
	if err != nil {
		return nil, err
	}
	var b builder
	b.made.scattered = unit == 1
	b.add(0, count, b.mul(stride, unit), block)
	return b.finish()
}

// Indexed is blocks of the given lengths, at displacements counted in items.
func Indexed(lengths, displacements []int, t *Type) (*Type, error) {
	return blocks(displacements, t.Extent(), func(i int) (int, *Type) { return lengths[i], t })
}

// Hindexed is Indexed with displacements in bytes.
func Hindexed(lengths, displacements []int, t *Type) (*Type, error) {
	return blocks(displacements, 1, func(i int) (int, *Type) { return lengths[i], t })
}

// IndexedBlock is Indexed with blocks of one length.
func IndexedBlock(length int, displacements []int, t *Type) (*Type, error) {
	return blocks(displacements, t.Extent(), func(int) (int, *Type) { return length, t })
}

// HindexedBlock is Hindexed with blocks of one length.
func HindexedBlock(length int, displacements []int, t *Type) (*Type, error) {
	return blocks(displacements, 1, func(int) (int, *Type) { return length, t })
}

// Struct is Hindexed with a type for each block.
func Struct(lengths, displacements []int, types []*Type) (*Type, error) {
	return blocks(displacements, 1, func(i int) (int, *Type) { return lengths[i], types[i] })
}

func blocks(displacements []int, unit int, block func(i int) (length int, t *Type)) (*Type, error) {
	var b builder
	b.made.scattered = true
	for i, displacement := range displacements {
		length, t := block(i)
		if length < 0 {
			return nil, negativeLength(length)
		}
		b.add(b.mul(displacement, unit), length, t.Extent(), t)
	}
	return b.finish()
}

func negativeLength(length int) error {
	return fault.New(fault.Arg, "a block length is negative (%d)", length)
}

// Resized is t with the given bounds.
func Resized(t *Type, lowerBound, extent int) (*Type, error) {
	var b builder
	b.add(0, 1, 0, t)
	b.mark(lowerBound, extent)
	return b.finish()
}

// Dup is a derived type with the same type map as t.
func Dup(t *Type) *Type {
	var b builder
	b.add(0, 1, 0, t)
	return b.assemble()
}

// A builder concatenates type maps.
type builder struct {
	checked
	made  Type
	parts []layout
}

// add appends count items of t, the first at offset and the rest stride bytes apart.
func (b *builder) add(offset, count, stride int, t *Type) {
	if count == 0 {
		return
	}
	made := &b.made
	b.addMarkers(&made.lower, t.lower, offset, count, stride)
	b.addMarkers(&made.upper, t.upper, offset, count, stride)
	if t.size == 0 {
		return
	}
	data := b.spread(t.data, offset, count, stride)
	if made.size == 0 {
		made.data, made.element, made.basic = data, t.element, t.basic
	}
	made.data = made.data.union(data)
	if made.element != t.element {
		made.element = 0
	}
	if made.basic != t.basic {
		made.basic = 0
	}
	if last := len(made.terms) - 1; last >= 0 && made.terms[last].of == t {
		made.terms[last].count += count
	} else {
		made.terms = append(made.terms, term{t, count})
	}
	part := t.repeated(count, stride)
	part.offset += offset
	part.start = made.size
	if len(b.parts) == 0 || !b.parts[len(b.parts)-1].absorb(part) {
		b.parts = append(b.parts, part)
	}
	made.size = b.checked.add(made.size, b.mul(count, t.size))
	made.basics += count * t.basics
	made.scattered = made.scattered || t.scattered
	made.alignment = max(made.alignment, t.alignment)
}

func (b *builder) addMarkers(to *markers, added markers, offset, count, stride int) {
	if !added.present {
		return
	}
	span := b.spread(interval{added.first, added.last}, offset, count, stride)
	if to.present {
		span = span.union(interval{to.first, to.last})
	}
	*to = markers{true, span.lo, span.hi}
}

// mark replaces the bounds of what has been added.
func (b *builder) mark(lowerBound, extent int) {
	upperBound := b.checked.add(lowerBound, extent)
	b.made.lower, b.made.upper = markers{true, lowerBound, lowerBound}, markers{true, upperBound, upperBound}
}

// bounds takes each bound from its markers, or else from all other entries. A type without data has
// 0 for a bound that is not marked, as in MPICH.
func (b *builder) bounds() interval {
	t := &b.made
	bounds := t.data
	if t.lower.present {
		bounds.lo = t.lower.first
	} else if t.upper.present && t.size > 0 {
		bounds.lo = min(bounds.lo, t.upper.first)
	}
	if t.upper.present {
		bounds.hi = t.upper.last
		return bounds
	}
	if t.lower.present && t.size > 0 {
		bounds.hi = max(bounds.hi, t.lower.last)
	}
	// As a C compiler does, pad the end so that the next item is aligned.
	bounds.hi += (bounds.lo - bounds.hi) & (t.Alignment() - 1)
	return bounds
}

func (b *builder) finish() (*Type, error) {
	b.checked.add(b.made.data.hi, -b.made.data.lo)
	bounds := b.bounds()
	b.checked.add(bounds.hi, -bounds.lo)
	if b.overflow {
		return nil, fault.New(fault.Arg, "the size or extent of the datatype does not fit in 64 bits")
	}
	return b.assemble(), nil
}

var lastSerial atomic.Uint64

func (b *builder) assemble() *Type {
	t := new(b.made)
	t.serial = lastSerial.Add(1)
	t.bounds = b.bounds()
	switch len(b.parts) {
	case 0:
	case 1:
		t.root[0] = b.parts[0]
	default:
		t.root[0] = layout{count: 1, length: t.size, parts: slices.Clip(b.parts)}
	}
	if t.basic != 0 {
		t.terms = nil
	} else {
		t.digest = emptyDigest
		for _, term := range t.terms {
			t.digest = t.digest.then(term.of.items(term.count))
		}
	}
	return t
}
