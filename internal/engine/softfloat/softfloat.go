// Package softfloat computes in the floating-point formats that Go lacks, with the results that
// hardware gives when it rounds to nearest.
package softfloat

import (
	"encoding/binary"
	"runtime"
)

// A Format is a binary floating-point format, stored little-endian.
type Format struct {
	precision    int // bits of the significand, with the leading one
	fractionBits int // the same where the leading bit is stored, otherwise one less
	exponentBits int
}

// The formats.
var (
	Half     = Format{11, 10, 5}
	Brain    = Format{8, 7, 8} // bfloat16
	Single   = Format{24, 23, 8}
	Extended = Format{64, 64, 15} // of the x87
	Quad     = Format{113, 112, 15}
)

// LongDouble is the format of C's long double.
func LongDouble() Format {
	if runtime.GOARCH == "amd64" {
		return Extended
	}
	return Quad
}

// A Number is a value of any format. The zero Number is NaN.
type Number struct {
	significand uint128 // whose leading bit is at leadingBit, or 0
	exponent    int     // of that bit; one of the next two constants where there is none
	sign        int     // 1 or -1, and 0 for NaN
}

const zeroExponent, infiniteExponent = -1 << 20, 1 << 20

// leadingBit leaves room for a carry above, and for the bits that decide a rounding below.
const leadingBit = 126

// number is units × 2^quantum.
func number(sign int, units uint128, quantum int) Number {
	length := units.length()
	switch {
	case length == 0:
		return Number{exponent: zeroExponent, sign: sign}
	case length > leadingBit+1:
		units = units.jamRight(1)
	default:
		units = units.left(leadingBit + 1 - length)
	}
	return Number{units, quantum + length - 1, sign}
}

func (x Number) isNaN() bool      { return x.sign == 0 }
func (x Number) isZero() bool     { return x.exponent == zeroExponent }
func (x Number) isInfinite() bool { return x.exponent == infiniteExponent }

func (x Number) isNearerZero(y Number) bool {
	return x.exponent < y.exponent || x.exponent == y.exponent && x.significand.less(y.significand)
}

// Less reports whether x < y.
func (x Number) Less(y Number) bool {
	switch {
	case x.isNaN() || y.isNaN() || x.isZero() && y.isZero():
		return false
	case x.sign != y.sign:
		return x.sign < y.sign
	case x.sign < 0:
		return y.isNearerZero(x)
	}
	return x.isNearerZero(y)
}

// Equal reports whether x == y.
func (x Number) Equal(y Number) bool { return !x.isNaN() && x == y || x.isZero() && y.isZero() }

// Neg gives -x.
func (x Number) Neg() Number {
	x.sign = -x.sign
	return x
}

// Add gives x + y.
func (f Format) Add(x, y Number) Number {
	if x.isNearerZero(y) {
		x, y = y, x
	}
	switch {
	case x.isNaN() || y.isNaN() || x.isInfinite() && x == y.Neg():
		return Number{}
	case x.isInfinite():
		return x
	case x == y.Neg():
		return number(1, uint128{}, 0)
	}
	other := y.significand.jamRight(x.exponent - y.exponent)
	if x.sign != y.sign {
		other = other.negated()
	}
	return f.round(number(x.sign, x.significand.plus(other), x.exponent-leadingBit))
}

// Mul gives x * y.
func (f Format) Mul(x, y Number) Number {
	switch {
	case x.isNaN() || y.isNaN() || x.isInfinite() && y.isZero() || y.isInfinite() && x.isZero():
		return Number{}
	case x.isInfinite() || y.isInfinite():
		return Number{exponent: infiniteExponent, sign: x.sign * y.sign}
	}
	return f.round(number(x.sign*y.sign, x.significand.jamTimes(y.significand), x.exponent+y.exponent-2*leadingBit+128))
}

func (f Format) bias() int { return 1<<(f.exponentBits-1) - 1 }

func (f Format) specialExponent() int { return 1<<f.exponentBits - 1 }

func (f Format) bytes() int { return (f.fractionBits + f.exponentBits + 1) / 8 }

// quantum gives the power of two that the last bit of a significand is worth.
func (f Format) quantum(biasedExponent int) int {
	return max(biasedExponent, 1) - f.bias() - (f.precision - 1)
}

// round is for a finite number.
func (f Format) round(x Number) Number {
	quantum := f.quantum(x.exponent + f.bias())
	quarters := x.significand.jamRight(quantum - 2 - (x.exponent - leadingBit))
	tieGoesUp := quarters.lo >> 2 & 1
	if x = number(x.sign, quarters.plus(uint128{lo: 1 + tieGoesUp}).right(2), quantum); x.exponent > f.bias() {
		return Number{exponent: infiniteExponent, sign: x.sign}
	}
	return x
}

// Load reads a number from the start of p.
func (f Format) Load(p []byte) Number {
	var room [16]byte
	copy(room[:], p[:f.bytes()])
	all := uint128{binary.LittleEndian.Uint64(room[:]), binary.LittleEndian.Uint64(room[8:])}
	top, units, one := int(all.right(f.fractionBits).lo), all.low(f.fractionBits), uint128{lo: 1}.left(f.precision-1)
	sign, exponent := 1-2*(top>>f.exponentBits), top&f.specialExponent()
	if exponent != 0 {
		units = units.low(f.precision - 1).plus(one)
	}
	switch {
	case exponent != f.specialExponent():
		return number(sign, units, f.quantum(exponent))
	case units == one:
		return Number{exponent: infiniteExponent, sign: sign}
	}
	return Number{}
}

// Store rounds x and writes it over the whole of p, of up to 16 bytes, with zeros as padding.
func (f Format) Store(p []byte, x Number) {
	if !x.isNaN() && !x.isInfinite() {
		x = f.round(x)
	}
	units, top := uint128{lo: 1}.left(f.precision-1), f.specialExponent()
	if x.isNaN() {
		units = uint128{lo: 3}.left(f.precision - 2)
	} else if !x.isInfinite() {
		top = max(x.exponent+f.bias(), 0)
		units = x.significand.right(f.quantum(top) - (x.exponent - leadingBit))
	}
	if x.sign < 0 {
		top |= 1 << f.exponentBits
	}
	all := units.low(f.fractionBits).plus(uint128{lo: uint64(top)}.left(f.fractionBits))
	var room [16]byte
	binary.LittleEndian.PutUint64(room[:], all.lo)
	binary.LittleEndian.PutUint64(room[8:], all.hi)
	copy(p, room[:])
}
