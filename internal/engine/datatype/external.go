package datatype

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// External gives a type that has the size and shape of the predefined type t in the external32
// representation, which has 32-bit longs, 16-bit wide characters and no padding.
func (t *Type) External() *Type {
	switch {
	case t == CLong:
		return Int32
	case t == CUnsignedLong:
		return Uint32
	case t == CWchar:
		return Uint16
	case t.kind == Pair:
		var b builder
		b.add(0, t.ExternalSize(), 1, Byte)
		return b.assemble()
	}
	return t
}

// ExternalSize is the number of bytes of one item in external32.
func (t *Type) ExternalSize() int {
	if t.basic != 0 {
		return t.basics * ByCode(t.basic).External().size
	}
	size := 0
	for _, term := range t.terms {
		size += term.count * term.of.ExternalSize()
	}
	return size
}

// PackExternal is Pack in external32. dst must have room for all the data.
func (b Buffer) PackExternal(dst []byte) {
	packed := b.Room()
	b.Pack(packed)
	b.eachScalar(packed, dst, func(basic *Type, native, external []byte) {
		if basic.isLongDouble() {
			softfloat.Quad.Store(external, softfloat.LongDouble().Load(native))
		} else {
			copy(external, native)
		}
		slices.Reverse(external)
	})
}

// UnpackExternal is Unpack from external32. It returns the size, in memory, of the data that src held.
func (b Buffer) UnpackExternal(src []byte) int {
	packed := b.Room()
	size := b.eachScalar(packed, src, func(basic *Type, native, external []byte) {
		n := copy(native, external)
		slices.Reverse(native[:n])
		if basic.isLongDouble() {
			softfloat.LongDouble().Store(native, softfloat.Quad.Load(native))
		}
		if basic == CLong {
			for i := n; i < len(native); i++ {
				native[i] = byte(int8(external[0]) >> 7)
			}
		}
	})
	b.Unpack(packed[:size])
	return size
}

func (t *Type) isLongDouble() bool { return t.kind == Extended || t.kind == ExtendedComplex }

// eachScalar pairs each number in packed with its place in external, as far as external reaches, and
// returns how much of packed that was. A complex number is two.
func (b Buffer) eachScalar(packed, external []byte, convert func(basic *Type, native, external []byte)) int {
	done := 0
	for basic, count := range b.Type.Basics(b.Count) {
		size, externalSize := basic.size, basic.External().size
		if basic.kind == Complex || basic.kind == ExtendedComplex {
			count, size, externalSize = 2*count, size/2, externalSize/2
		}
		for range count {
			if len(external) < externalSize {
				return done
			}
			convert(basic, packed[done:done+size], external[:externalSize])
			done, external = done+size, external[externalSize:]
		}
	}
	return done
}
