package reduce

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// OnBrainFloats is a sum, a product, a minimum or a maximum for two-byte elements that hold bfloat16, which MPI has no type for.
func (o *Op) OnBrainFloats() *Op {
	const size = 2
	return User(func(in, inout unsafe.Pointer, count int) {
		foldSoftReals(o.code, unsafe.Slice((*byte)(in), count*size), unsafe.Slice((*byte)(inout), count*size), softfloat.Brain, size)
	}, true)
}
