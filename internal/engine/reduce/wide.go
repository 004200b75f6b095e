package reduce

import (
	"math/bits"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// ieeeFormat gives the format of MPI_REAL2 or MPI_REAL16.
func ieeeFormat(size int) softfloat.Format {
	if size == 2 {
		return softfloat.Half
	}
	return softfloat.Quad
}

func foldSoftReals(code uint32, in, inout []byte, f softfloat.Format, size int) {
	for i := 0; i < len(in); i += size {
		result := inout[i : i+size]
		switch x, y := f.Load(in[i:]), f.Load(result); {
		case code == sum:
			f.Store(result, f.Add(x, y))
		case code == product:
			f.Store(result, f.Mul(x, y))
		case code == minimum && x.Less(y), code == maximum && y.Less(x):
			copy(result, in[i:])
		}
	}
}

func foldSoftComplex(code uint32, in, inout []byte, f softfloat.Format, partSize int) {
	if code == sum {
		foldSoftReals(sum, in, inout, f, partSize)
		return
	}
	for i := 0; i < len(in); i += 2 * partSize {
		re, im := inout[i:][:partSize], inout[i+partSize:][:partSize]
		a, b, c, d := f.Load(in[i:]), f.Load(in[i+partSize:]), f.Load(re), f.Load(im)
		f.Store(re, f.Add(f.Mul(a, c), f.Mul(b, d).Neg()))
		f.Store(im, f.Add(f.Mul(a, d), f.Mul(b, c)))
	}
}

type int128 struct{ lo, hi uint64 }

func (x int128) less(y int128) bool { return int64(x.hi) < int64(y.hi) || x.hi == y.hi && x.lo < y.lo }

// foldWideIntegers serves MPI_INTEGER16 and MPI_LOGICAL16.
func foldWideIntegers(code uint32, in, inout []byte) {
	if code == bitAnd || code == bitOr || code == bitXor {
		foldIntegers[uint64](code, in, inout)
		return
	}
	ys := datatype.View[int128](inout)
	for i, x := range datatype.View[int128](in) {
		switch y := ys[i]; code {
		case sum:
			lo, carry := bits.Add64(x.lo, y.lo, 0)
			ys[i] = int128{lo, x.hi + y.hi + carry}
		case product:
			carry, lo := bits.Mul64(x.lo, y.lo)
			ys[i] = int128{lo, x.hi*y.lo + x.lo*y.hi + carry}
		case minimum, maximum:
			if x.less(y) == (code == minimum) {
				ys[i] = x
			}
		default:
			ys[i] = int128{lo: logical(code, x != int128{}, y != int128{})}
		}
	}
}

func logical(code uint32, x, y bool) uint64 {
	if code == and && x && y || code == or && (x || y) || code == xor && x != y {
		return 1
	}
	return 0
}
