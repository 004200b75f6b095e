package datatype

import (
	"iter"
	"math/bits"
)

// A term is count items of one type within a type signature.
type term struct {
	of    *Type
	count int
}

// A Signature summarises a sequence of basic types, in the same way in every process. A sequence of one
// type is that type's code, whatever its length, so sizes must be compared separately.
type Signature uint64

const mixedSignature Signature = 1 << 63

// Matches reports whether data of one signature may be received as the other.
func (s Signature) Matches(other Signature) bool {
	packed := Signature(Packed.code)
	return s == other || s == packed || other == packed
}

// IsMixed reports whether there are several basic types.
func (s Signature) IsMixed() bool { return s&mixedSignature != 0 }

func (s Signature) String() string {
	switch {
	case s == 0:
		return "no data"
	case s.IsMixed():
		return "mixed types"
	}
	return ByCode(Code(s)).name
}

// Basic is the one predefined type of all the elements, or nil.
func (s Signature) Basic() *Type {
	if s == 0 || s.IsMixed() {
		return nil
	}
	return ByCode(Code(s))
}

// Signature summarises the first size packed bytes of t repeated. An element that is cut counts whole.
func (t *Type) Signature(size int) Signature {
	if size != 0 && t.basic != 0 && t.size != 0 { // short enough to be inlined
		return Signature(t.basic)
	}
	return t.digestOf(size)
}

func (t *Type) digestOf(size int) Signature {
	if size == 0 || t.size == 0 {
		return 0
	}
	d := emptyDigest
	t.prefix(size, func(of *Type, count int) { d = d.then(of.items(count)) })
	if d.mixed {
		return mixedSignature | Signature(d.hash)
	}
	return Signature(d.first)
}

// prefix takes the first size packed bytes of t repeated apart into whole items. It reports whether they
// end with a basic element; if not, the element that is cut is visited too.
func (t *Type) prefix(size int, visit func(of *Type, count int)) bool {
	if t.basic != 0 {
		unit := t.size / t.basics
		visit(ByCode(t.basic), (size+unit-1)/unit)
		return size%unit == 0
	}
	visit(t, size/t.size)
	size %= t.size
	for _, term := range t.terms {
		whole := term.count * term.of.size
		if size < whole {
			return size == 0 || term.of.prefix(size, visit)
		}
		visit(term.of, term.count)
		size -= whole
	}
	return true
}

// Elements counts the basic elements in size packed bytes of t repeated. It fails if the last is cut.
func (t *Type) Elements(size int) (n int, ok bool) {
	if t.size == 0 {
		return 0, size == 0
	}
	ok = t.prefix(size, func(of *Type, count int) { n += count * of.basics })
	return n, ok
}

// SizeOfElements gives the packed size of the first n basic elements of t repeated.
func (t *Type) SizeOfElements(n int) int {
	if t.size == 0 {
		return 0
	}
	if t.basic != 0 {
		return n * (t.size / t.basics)
	}
	size := n / t.basics * t.size
	n %= t.basics
	for _, term := range t.terms {
		taken := min(n, term.count*term.of.basics)
		size += term.of.SizeOfElements(taken)
		if n -= taken; n == 0 {
			break
		}
	}
	return size
}

// Basics yields the type signature of count items of t, as basic types and how often each repeats.
func (t *Type) Basics(count int) iter.Seq2[*Type, int] {
	return func(yield func(*Type, int) bool) { t.eachBasic(count, yield) }
}

func (t *Type) eachBasic(count int, yield func(*Type, int) bool) bool {
	if t.size == 0 || count == 0 {
		return true
	}
	if t.basic != 0 {
		return yield(ByCode(t.basic), count*t.basics)
	}
	for range count {
		for _, term := range t.terms {
			if !term.of.eachBasic(term.count, yield) {
				return false
			}
		}
	}
	return true
}

// A digest is a polynomial hash of a sequence of codes. Unlike other hashes it can be concatenated, so
// it does not depend on how the sequence was built, and a repetition takes logarithmic time.
type digest struct {
	hash  uint64
	shift uint64 // digestBase to the power of the length
	first Code
	mixed bool
}

const (
	digestModulus = 1<<61 - 1
	digestBase    = 0x0b5ad4eceda1ce2b
)

var emptyDigest = digest{shift: 1}

func (d digest) then(next digest) digest {
	if d.first == 0 {
		return next
	}
	return digest{
		hash:  (mulMod(d.hash, next.shift) + next.hash) % digestModulus,
		shift: mulMod(d.shift, next.shift),
		first: d.first,
		mixed: d.mixed || next.mixed || next.first != 0 && next.first != d.first,
	}
}

func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return ((hi<<3 | lo>>61) + lo&digestModulus) % digestModulus
}

// items gives the digest of count items of t.
func (t *Type) items(count int) digest {
	power := t.digest
	if t.basic != 0 {
		power = digest{hash: uint64(t.basic), shift: digestBase, first: t.basic}
		count *= t.basics
	}
	d := emptyDigest
	for ; count > 1; count >>= 1 {
		if count&1 != 0 {
			d = d.then(power)
		}
		power = power.then(power)
	}
	if count == 1 {
		d = d.then(power)
	}
	return d
}
