package reduce

import (
	"runtime"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

const (
	strictestAlignment = 16
	// nearOrigin is how far a type's data may lie from its origin for an allocation to cover both.
	// The origin of a type of absolute addresses is too far.
	nearOrigin = 1 << 26
)

func (o *Op) foldUser(in, inout []byte, t *datatype.Type) {
	count := len(in) / t.Size()
	left, right := unsafe.Pointer(&in[0]), unsafe.Pointer(&inout[0])
	aligned := (uintptr(left)|uintptr(right))%uintptr(t.Alignment()) == 0
	if aligned && t.Extent() == t.Size() && t.TrueLowerBound() == 0 && (datatype.Buffer{Count: count, Type: t}).Dense() {
		o.function(left, right, count)
		return
	}
	operand, operandMemory := layOut(in, count, t)
	result, resultMemory := layOut(inout, count, t)
	o.function(operand.Base, result.Base, count)
	result.Pack(inout)
	runtime.KeepAlive(operandMemory)
	runtime.KeepAlive(resultMemory)
}

// layOut unpacks into new memory. That covers the padding too, since a function may assign whole structs.
func layOut(packed []byte, count int, t *datatype.Type) (datatype.Buffer, []byte) {
	b := datatype.Buffer{Count: count, Type: t}
	lo, hi := b.Span()
	if end := t.LowerBound() + count*t.Extent(); max(lo-t.LowerBound(), end-hi) < nearOrigin {
		lo, hi = min(lo, t.LowerBound()), max(hi, end)
	}
	if max(lo, -hi) < nearOrigin {
		lo, hi = min(lo, 0), max(hi, 1)
	}
	memory := make([]byte, hi-lo+strictestAlignment)
	start := unsafe.Pointer(&memory[0])
	padding := (lo - int(uintptr(start))) & (strictestAlignment - 1)
	b.Base = unsafe.Add(start, padding-lo)
	b.Unpack(packed)
	return b, memory
}
