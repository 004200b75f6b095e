package softfloat

import "math/bits"

// Methods that jam set the lowest bit if any that they drop is set, which is all that a rounding needs of those.
type uint128 struct{ lo, hi uint64 }

func (x uint128) less(y uint128) bool { return x.hi < y.hi || x.hi == y.hi && x.lo < y.lo }

func (x uint128) length() int {
	if x.hi != 0 {
		return 64 + bits.Len64(x.hi)
	}
	return bits.Len64(x.lo)
}

func (x uint128) plus(y uint128) uint128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return uint128{lo, x.hi + y.hi + carry}
}

func (x uint128) negated() uint128 { return uint128{^x.lo, ^x.hi}.plus(uint128{lo: 1}) }

// Go gives 0 for a shift by 64 or more, and so for those by a difference that has wrapped.
func (x uint128) left(count int) uint128 {
	n := uint(count)
	return uint128{x.lo << n, x.hi<<n | x.lo>>(64-n) | x.lo<<(n-64)}
}

func (x uint128) right(count int) uint128 {
	n := uint(count)
	return uint128{x.lo>>n | x.hi<<(64-n) | x.hi>>(n-64), x.hi >> n}
}

// low keeps that many of the lowest bits.
func (x uint128) low(count int) uint128 {
	if count < 64 {
		return uint128{lo: x.lo & (1<<uint(count) - 1)}
	}
	return uint128{x.lo, x.hi & (1<<uint(count-64) - 1)}
}

func (x uint128) jamRight(count int) uint128 {
	kept := x.right(count)
	if x.low(count) != (uint128{}) {
		kept.lo |= 1
	}
	return kept
}

// jamTimes gives the upper half of the product of two numbers below 2^127.
func (x uint128) jamTimes(y uint128) uint128 {
	times := func(a, b uint64) (product uint128) {
		product.hi, product.lo = bits.Mul64(a, b)
		return product
	}
	lowest := times(x.lo, y.lo)
	middle := times(x.lo, y.hi).plus(times(x.hi, y.lo)).plus(uint128{lo: lowest.hi})
	upper := times(x.hi, y.hi).plus(uint128{lo: middle.hi})
	if lowest.lo|middle.lo != 0 {
		upper.lo |= 1
	}
	return upper
}
