package reduce

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type realNumber interface{ integer | float32 | float64 }

type number interface {
	realNumber | complex64 | complex128
}

func foldBasic(code uint32, in, inout []byte, t *datatype.Type) {
	switch kind, size := t.Kind(), t.Size(); {
	case kind == datatype.Float && size == 8:
		foldReals[float64](code, in, inout)
	case kind == datatype.Float && size == 4:
		foldReals[float32](code, in, inout)
	case kind == datatype.Complex && size == 16:
		foldNumbers[complex128](code, in, inout)
	case kind == datatype.Complex && size == 8:
		foldNumbers[complex64](code, in, inout)
	case kind == datatype.Float:
		foldSoftReals(code, in, inout, ieeeFormat(size), size)
	case kind == datatype.Complex:
		foldSoftComplex(code, in, inout, ieeeFormat(size/2), size/2)
	case kind == datatype.Extended:
		foldSoftReals(code, in, inout, softfloat.LongDouble(), size)
	case kind == datatype.ExtendedComplex:
		foldSoftComplex(code, in, inout, softfloat.LongDouble(), size/2)
	case t == datatype.CChar:
		foldBasic(code, in, inout, datatype.PlainChar())
	case size == 1:
		foldIntegersOfSize[int8, uint8](code, in, inout, kind)
	case size == 2:
		foldIntegersOfSize[int16, uint16](code, in, inout, kind)
	case size == 4:
		foldIntegersOfSize[int32, uint32](code, in, inout, kind)
	case size == 8:
		foldIntegersOfSize[int64, uint64](code, in, inout, kind)
	default:
		foldWideIntegers(code, in, inout)
	}
}

func foldIntegersOfSize[Signed, Unsigned integer](code uint32, in, inout []byte, kind datatype.Kind) {
	if kind == datatype.Unsigned || kind == datatype.Bits {
		foldIntegers[Unsigned](code, in, inout)
	} else {
		foldIntegers[Signed](code, in, inout)
	}
}

func foldIntegers[T integer](code uint32, in, inout []byte) {
	xs := datatype.View[T](in)
	ys := datatype.View[T](inout)[:len(xs)]
	switch code {
	case bitAnd:
		for i, x := range xs {
			ys[i] &= x
		}
	case bitOr:
		for i, x := range xs {
			ys[i] |= x
		}
	case bitXor:
		for i, x := range xs {
			ys[i] ^= x
		}
	case and:
		for i, x := range xs {
			ys[i] = truthOf(x) & truthOf(ys[i])
		}
	case or:
		for i, x := range xs {
			ys[i] = truthOf(x | ys[i])
		}
	case xor:
		for i, x := range xs {
			ys[i] = truthOf(x) ^ truthOf(ys[i])
		}
	default:
		foldReals[T](code, in, inout)
	}
}

// truthOf compiles to no branch.
func truthOf[T integer](x T) (truth T) {
	if x != 0 {
		truth = 1
	}
	return truth
}

func foldReals[T realNumber](code uint32, in, inout []byte) {
	xs := datatype.View[T](in)
	ys := datatype.View[T](inout)[:len(xs)]
	switch code {
	case minimum:
		for i, x := range xs {
			if x < ys[i] {
				ys[i] = x
			}
		}
	case maximum:
		for i, x := range xs {
			if x > ys[i] {
				ys[i] = x
			}
		}
	default:
		foldNumbers[T](code, in, inout)
	}
}

func foldNumbers[T number](code uint32, in, inout []byte) {
	xs := datatype.View[T](in)
	ys := datatype.View[T](inout)[:len(xs)]
	if code == sum {
		for i, x := range xs {
			ys[i] += x
		}
		return
	}
	for i, x := range xs {
		ys[i] *= x
	}
}
