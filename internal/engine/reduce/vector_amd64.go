package reduce

import (
	"golang.org/x/sys/cpu"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// kernelFor gives nil where AVX2 has no one instruction for the work.
func kernelFor(code uint32, t *datatype.Type) kernel {
	if !cpu.X86.HasAVX2 {
		return nil
	}
	switch kind, size := t.Kind(), t.Size(); {
	case kind == datatype.Float && size == 8, kind == datatype.Complex && size == 16 && code == sum:
		return float64Kernels[code]
	case kind == datatype.Float && size == 4, kind == datatype.Complex && size == 8 && code == sum:
		return float32Kernels[code]
	case bitStrings&(1<<kind) == 0 || size > 8:
		return nil
	case code == sum:
		return sumKernels[size]
	case size != 4 || code > maximum:
		return bitKernels[code]
	case kind == datatype.Unsigned || kind == datatype.Bits:
		return uint32Kernels[code]
	default:
		return int32Kernels[code]
	}
}

var (
	float64Kernels = [noOp + 1]kernel{sum: sumFloat64, product: productFloat64, minimum: minFloat64, maximum: maxFloat64}
	float32Kernels = [noOp + 1]kernel{sum: sumFloat32, product: productFloat32, minimum: minFloat32, maximum: maxFloat32}
	int32Kernels   = [noOp + 1]kernel{minimum: minInt32, maximum: maxInt32}
	uint32Kernels  = [noOp + 1]kernel{minimum: minUint32, maximum: maxUint32}
	bitKernels     = [noOp + 1]kernel{bitAnd: andBits, bitOr: orBits, bitXor: xorBits}
	sumKernels     = [...]kernel{1: sum8, 2: sum16, 4: sum32, 8: sum64}
)

func sumFloat64(dst, x, y *byte, size int)
func sumFloat32(dst, x, y *byte, size int)
func productFloat64(dst, x, y *byte, size int)
func productFloat32(dst, x, y *byte, size int)
func minFloat64(dst, x, y *byte, size int)
func minFloat32(dst, x, y *byte, size int)
func maxFloat64(dst, x, y *byte, size int)
func maxFloat32(dst, x, y *byte, size int)
func sum8(dst, x, y *byte, size int)
func sum16(dst, x, y *byte, size int)
func sum32(dst, x, y *byte, size int)
func sum64(dst, x, y *byte, size int)
func minInt32(dst, x, y *byte, size int)
func maxInt32(dst, x, y *byte, size int)
func minUint32(dst, x, y *byte, size int)
func maxUint32(dst, x, y *byte, size int)
func andBits(dst, x, y *byte, size int)
func orBits(dst, x, y *byte, size int)
func xorBits(dst, x, y *byte, size int)
