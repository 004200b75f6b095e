// Package softfloat computes in the floating-point formats that Go lacks, with the results that
// hardware gives when it rounds to nearest.
package softfloat

import (
	"math/big"
	"runtime"
	"slices"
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
type Number struct{ value *big.Float }

// Less reports whether x < y.
func (x Number) Less(y Number) bool { return !x.isNaN() && !y.isNaN() && x.value.Cmp(y.value) < 0 }

// Equal reports whether x == y.
func (x Number) Equal(y Number) bool { return !x.isNaN() && !y.isNaN() && x.value.Cmp(y.value) == 0 }

// Neg gives -x.
func (x Number) Neg() Number {
	if x.isNaN() {
		return x
	}
	return Number{new(big.Float).Neg(x.value)}
}

func (x Number) isNaN() bool { return x.value == nil }

// Add gives x + y.
func (f Format) Add(x, y Number) Number {
	if x.isNaN() || y.isNaN() || x.value.IsInf() && x.Equal(y.Neg()) {
		return Number{}
	}
	// A subnormal sum is exact, so this does not round twice.
	return f.round(new(big.Float).SetPrec(uint(f.precision)).Add(x.value, y.value))
}

// Mul gives x * y.
func (f Format) Mul(x, y Number) Number {
	if x.isNaN() || y.isNaN() || x.value.IsInf() && y.value.Sign() == 0 || y.value.IsInf() && x.value.Sign() == 0 {
		return Number{}
	}
	return f.round(new(big.Float).SetPrec(uint(2*f.precision)).Mul(x.value, y.value))
}

func (f Format) bias() int { return 1<<(f.exponentBits-1) - 1 }

func (f Format) specialExponent() int { return 1<<f.exponentBits - 1 }

func (f Format) bytes() int { return (f.fractionBits + f.exponentBits + 1) / 8 }

// quantum gives the power of two that the last bit of a significand is worth.
func (f Format) quantum(biasedExponent int) int {
	return max(biasedExponent, 1) - f.bias() - (f.precision - 1)
}

// biasedExponent is that of a finite x, 0 if it is subnormal.
func (f Format) biasedExponent(x *big.Float) int {
	if x.Sign() == 0 {
		return 0
	}
	return max(x.MantExp(nil)-1+f.bias(), 0)
}

func (f Format) round(x *big.Float) Number {
	if x.IsInf() {
		return Number{x}
	}
	// Adding a power of two that is large enough pushes out the bits below the quantum.
	large := new(big.Float).SetMantExp(big.NewFloat(1), f.quantum(f.biasedExponent(x))+f.precision)
	rounded := new(big.Float).SetPrec(uint(f.precision+1)).Add(new(big.Float).Abs(x), large)
	rounded.Sub(rounded, large)
	if f.biasedExponent(rounded) >= f.specialExponent() {
		rounded.SetInf(false)
	}
	if x.Signbit() {
		rounded.Neg(rounded)
	}
	return Number{rounded}
}

// Load reads a number from the start of p.
func (f Format) Load(p []byte) Number {
	bigEndian := slices.Clone(p[:f.bytes()])
	slices.Reverse(bigEndian)
	significand, top := new(big.Int).SetBytes(bigEndian), new(big.Int)
	top.DivMod(significand, new(big.Int).Lsh(big.NewInt(1), uint(f.fractionBits)), significand)
	exponent := int(top.Int64()) & f.specialExponent()
	if exponent != 0 {
		significand.SetBit(significand, f.precision-1, 1)
	}
	x := new(big.Float).SetInt(significand)
	switch {
	case exponent != f.specialExponent():
		x.SetMantExp(x, f.quantum(exponent))
	case x.MinPrec() == 1:
		x.SetInf(false)
	default:
		return Number{}
	}
	if top.Bit(f.exponentBits) != 0 {
		x.Neg(x)
	}
	return Number{x}
}

// Store rounds x and writes it over the whole of p, with zeros as padding.
func (f Format) Store(p []byte, x Number) {
	significand, top := new(big.Int), f.specialExponent()
	if x.isNaN() {
		significand.Lsh(big.NewInt(3), uint(f.precision-2))
	} else {
		value := f.round(x.value).value
		if value.IsInf() {
			significand.SetBit(significand, f.precision-1, 1)
		} else {
			top = f.biasedExponent(value)
			new(big.Float).SetMantExp(value, -f.quantum(top)).Int(significand)
		}
		if value.Signbit() {
			top |= 1 << f.exponentBits
		}
	}
	significand.Abs(significand).SetBit(significand, f.fractionBits, 0)
	significand.Or(significand, new(big.Int).Lsh(big.NewInt(int64(top)), uint(f.fractionBits)))
	slices.Reverse(significand.FillBytes(p))
}
