package reduce

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

// A kernel sets dst to "x op y" with vector instructions, for a positive multiple of vectorSize bytes.
type kernel func(dst, x, y *byte, size int)

const vectorSize = 32

// combineVectors does what a kernel can, and returns how many bytes that is.
func (o *Op) combineVectors(dst, x, y []byte, element *datatype.Type) int {
	size := len(x) &^ (vectorSize - 1)
	if size == 0 {
		return 0
	}
	k := kernelFor(o.code, element)
	if k == nil {
		return 0
	}
	k(&dst[:size][0], &x[0], &y[:size][0], size)
	return size
}

// Combine is Fold into a third slice, which overlaps neither. It is for a predefined reduction.
func (o *Op) Combine(dst, x, y []byte, t *datatype.Type) {
	element := t.Element()
	if done := o.combineVectors(dst, x, y, element); done < len(x) {
		copy(dst[done:], y[done:len(x)])
		o.foldScalars(x[done:], dst[done:len(x)], element)
	}
}
