package datatype

import (
	"iter"
	"unsafe"
)

// A Buffer is Count items of Type at Base, which is nil for MPI_BOTTOM. The zero Buffer is empty.
type Buffer struct {
	Base  unsafe.Pointer
	Count int
	Type  *Type
}

// Bytes describes p as MPI_BYTE.
func Bytes(p []byte) Buffer { return Slice(p, Byte) }

// Slice describes s, each of whose elements is one t.
func Slice[T any](s []T, t *Type) Buffer {
	return Buffer{unsafe.Pointer(unsafe.SliceData(s)), len(s), t}
}

// View reads p as elements. The processors that simrun runs on need no alignment for that.
func View[T any](p []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(p))), len(p)/int(unsafe.Sizeof(element)))
}

// Size is the number of bytes of data.
func (b Buffer) Size() int {
	if b.Count == 0 {
		return 0
	}
	return b.Count * b.Type.size
}

// Signature summarises the types of all the data.
func (b Buffer) Signature() Signature { return b.Type.Signature(b.Size()) }

// Span gives the offsets from Base of the lowest byte of data and of the one after the highest.
func (b Buffer) Span() (lo, hi int) {
	if b.Size() == 0 {
		return 0, 0
	}
	last := (b.Count - 1) * b.Type.Extent()
	return b.Type.data.lo + min(last, 0), b.Type.data.hi + max(last, 0)
}

// Dense reports whether the data is one run, already in packing order. It does not look at Base.
func (b Buffer) Dense() bool {
	t := b.Type
	return b.Size() == 0 || t.root[0].dense() && (b.Count == 1 || t.Extent() == t.size)
}

// Contiguous gives the memory itself, if the buffer is Dense.
func (b Buffer) Contiguous() ([]byte, bool) {
	if b.Count > 0 && b.Type.flat {
		return b.flatRun(), true
	}
	if b.Size() == 0 {
		return nil, true
	}
	if !b.Dense() {
		return nil, false
	}
	return b.run(), true
}

func (b Buffer) flatRun() []byte { return unsafe.Slice((*byte)(b.Base), b.Count*b.Type.size) }

func (b Buffer) run() []byte {
	return unsafe.Slice((*byte)(unsafe.Add(b.Base, b.Type.data.lo)), b.Count*b.Type.size)
}

func (b Buffer) layout() layout { return b.Type.repeated(b.Count, b.Type.Extent()) }

// Pack copies as much of the data as fits into dst.
func (b Buffer) Pack(dst []byte) {
	if b.Count > 0 && b.Type.flat {
		copy(dst, b.flatRun())
	} else {
		b.move(0, dst, packing)
	}
}

// Unpack fills the buffer from src, as far as that reaches.
func (b Buffer) Unpack(src []byte) {
	if b.Count > 0 && b.Type.flat {
		copy(b.flatRun(), src)
	} else {
		b.move(0, src, unpacking)
	}
}

// PackAt is Pack for the data from the packed position skip on.
func (b Buffer) PackAt(dst []byte, skip int) { b.move(skip, dst, packing) }

// UnpackAt is Unpack for the data from the packed position skip on.
func (b Buffer) UnpackAt(src []byte, skip int) { b.move(skip, src, unpacking) }

func (b Buffer) move(skip int, packed []byte, way direction) {
	switch t := b.Type; {
	case skip >= b.Size():
	case !t.root[0].dense() || t.Extent() != t.size:
		l := b.layout()
		l.move(b.Base, 0, skip, packed, way)
	case way == packing:
		copy(packed, b.run()[skip:])
	default:
		copy(b.run()[skip:], packed)
	}
}

// Runs yields the offset from Base and the length of each run, in packing order. Runs that touch are merged.
func (b Buffer) Runs() iter.Seq2[int, int] { return b.RunsAt(0, b.Size()) }

// RunsAt is Runs for size bytes of the data, from the packed position skip on.
func (b Buffer) RunsAt(skip, size int) iter.Seq2[int, int] {
	return func(yield func(offset, length int) bool) {
		left := min(size, b.Size()-skip)
		if left <= 0 {
			return
		}
		var held interval
		wanted := true
		l := b.layout()
		l.walk(0, skip, func(offset, length int) bool {
			if offset != held.hi {
				wanted = held.hi == held.lo || yield(held.lo, held.hi-held.lo)
				held.lo = offset
			}
			held.hi = offset + min(length, left)
			left -= length
			return wanted && left > 0
		})
		if wanted {
			yield(held.lo, held.hi-held.lo)
		}
	}
}

// Room returns memory for the packed data. A wild count faults here, on the user's pointer, and not in the allocator.
func (b Buffer) Room() []byte {
	for item := 1 << 10; item < b.Count && item > 0 && b.Size() > 1<<26; item *= 2 {
		touch(*(*byte)(unsafe.Add(b.Base, item*b.Type.Extent()+b.Type.data.lo)))
	}
	return make([]byte, b.Size())
}

//go:noinline
func touch(byte) {}
