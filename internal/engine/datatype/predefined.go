package datatype

import "runtime"

// A Code is the low byte of a predefined type's handle in the standard ABI.
type Code uint8

// A Kind tells, together with the size, what the bytes of a predefined type mean and which
// operations apply to them.
type Kind uint8

// The kinds.
const ( //c:mpi KIND_
	Opaque    Kind = iota
	Bits           // MPI_BYTE
	Character      // MPI_CHAR and MPI_CHARACTER
	Signed         // C's signed integers
	Unsigned       // C's unsigned integers
	Integer        // the signed integers of Fortran and of every language
	Logical
	Float // IEEE 754 binary
	Complex
	Extended // C's long double
	ExtendedComplex
	Pair // a value and an index
)

// PlainChar is the integer type that C's char is on this machine.
func PlainChar() *Type {
	if runtime.GOARCH == "amd64" || runtime.GOOS == "darwin" {
		return CSignedChar
	}
	return CUnsignedChar
}

// The basic types of C.
var (
	CChar              = basicType("MPI_CHAR", 0x43, Character, 1, 1)
	CSignedChar        = basicType("MPI_SIGNED_CHAR", 0x44, Signed, 1, 1)
	CUnsignedChar      = basicType("MPI_UNSIGNED_CHAR", 0x45, Unsigned, 1, 1)
	CShort             = basicType("MPI_SHORT", 0x08, Signed, 2, 2)
	CInt               = basicType("MPI_INT", 0x09, Signed, 4, 4)
	CLong              = basicType("MPI_LONG", 0x0a, Signed, 8, 8)
	CLongLong          = basicType("MPI_LONG_LONG_INT", 0x0b, Signed, 8, 8)
	CUnsignedShort     = basicType("MPI_UNSIGNED_SHORT", 0x0c, Unsigned, 2, 2)
	CUnsigned          = basicType("MPI_UNSIGNED", 0x0d, Unsigned, 4, 4)
	CUnsignedLong      = basicType("MPI_UNSIGNED_LONG", 0x0e, Unsigned, 8, 8)
	CUnsignedLongLong  = basicType("MPI_UNSIGNED_LONG_LONG", 0x0f, Unsigned, 8, 8)
	CWchar             = basicType("MPI_WCHAR", 0x3c, Opaque, 4, 4)
	CLongDouble        = basicType("MPI_LONG_DOUBLE", 0x20, Extended, 16, 16)
	CLongDoubleComplex = basicType("MPI_C_LONG_DOUBLE_COMPLEX", 0x24, ExtendedComplex, 32, 16)
)

// The basic types of C and Go.
var (
	Bool       = basicType("MPI_C_BOOL", 0x38, Logical, 1, 1)
	Int8       = basicType("MPI_INT8_T", 0x40, Signed, 1, 1)
	Uint8      = basicType("MPI_UINT8_T", 0x41, Unsigned, 1, 1)
	Int16      = basicType("MPI_INT16_T", 0x48, Signed, 2, 2)
	Uint16     = basicType("MPI_UINT16_T", 0x49, Unsigned, 2, 2)
	Int32      = basicType("MPI_INT32_T", 0x50, Signed, 4, 4)
	Uint32     = basicType("MPI_UINT32_T", 0x51, Unsigned, 4, 4)
	Int64      = basicType("MPI_INT64_T", 0x58, Signed, 8, 8)
	Uint64     = basicType("MPI_UINT64_T", 0x59, Unsigned, 8, 8)
	Float32    = basicType("MPI_FLOAT", 0x10, Float, 4, 4)
	Float64    = basicType("MPI_DOUBLE", 0x14, Float, 8, 8)
	Complex64  = basicType("MPI_C_COMPLEX", 0x12, Complex, 8, 4)
	Complex128 = basicType("MPI_C_DOUBLE_COMPLEX", 0x16, Complex, 16, 8)
)

// The basic types of C++.
var (
	CxxBool              = basicType("MPI_CXX_BOOL", 0x39, Logical, 1, 1)
	CxxFloatComplex      = basicType("MPI_CXX_FLOAT_COMPLEX", 0x13, Complex, 8, 4)
	CxxDoubleComplex     = basicType("MPI_CXX_DOUBLE_COMPLEX", 0x17, Complex, 16, 8)
	CxxLongDoubleComplex = basicType("MPI_CXX_LONG_DOUBLE_COMPLEX", 0x25, ExtendedComplex, 32, 16)
)

// The basic types of Fortran.
var (
	FLogical         = basicType("MPI_LOGICAL", 0x18, Logical, 4, 4)
	FInteger         = basicType("MPI_INTEGER", 0x19, Integer, 4, 4)
	FReal            = basicType("MPI_REAL", 0x1a, Float, 4, 4)
	FComplex         = basicType("MPI_COMPLEX", 0x1b, Complex, 8, 4)
	FDoublePrecision = basicType("MPI_DOUBLE_PRECISION", 0x1c, Float, 8, 8)
	FDoubleComplex   = basicType("MPI_DOUBLE_COMPLEX", 0x1d, Complex, 16, 8)
	FCharacter       = basicType("MPI_CHARACTER", 0x1e, Character, 1, 1)
	FLogical1        = basicType("MPI_LOGICAL1", 0xc0, Logical, 1, 1)
	FLogical2        = basicType("MPI_LOGICAL2", 0xc8, Logical, 2, 2)
	FLogical4        = basicType("MPI_LOGICAL4", 0xd0, Logical, 4, 4)
	FLogical8        = basicType("MPI_LOGICAL8", 0xd8, Logical, 8, 8)
	FLogical16       = basicType("MPI_LOGICAL16", 0xe0, Logical, 16, 16)
	FInteger1        = basicType("MPI_INTEGER1", 0xc1, Integer, 1, 1)
	FInteger2        = basicType("MPI_INTEGER2", 0xc9, Integer, 2, 2)
	FInteger4        = basicType("MPI_INTEGER4", 0xd1, Integer, 4, 4)
	FInteger8        = basicType("MPI_INTEGER8", 0xd9, Integer, 8, 8)
	FInteger16       = basicType("MPI_INTEGER16", 0xe1, Integer, 16, 16)
	FReal2           = basicType("MPI_REAL2", 0xca, Float, 2, 2)
	FReal4           = basicType("MPI_REAL4", 0xd2, Float, 4, 4)
	FReal8           = basicType("MPI_REAL8", 0xda, Float, 8, 8)
	FReal16          = basicType("MPI_REAL16", 0xe2, Float, 16, 16)
	FComplex4        = basicType("MPI_COMPLEX4", 0xd3, Complex, 4, 2)
	FComplex8        = basicType("MPI_COMPLEX8", 0xdb, Complex, 8, 4)
	FComplex16       = basicType("MPI_COMPLEX16", 0xe3, Complex, 16, 8)
	FComplex32       = basicType("MPI_COMPLEX32", 0xeb, Complex, 32, 16)
)

// The basic types of every language.
var (
	Byte   = basicType("MPI_BYTE", 0x47, Bits, 1, 1)
	Packed = basicType("MPI_PACKED", 0x07, Opaque, 1, 1)
	Aint   = basicType("MPI_AINT", 0x01, Integer, 8, 8)
	Count  = basicType("MPI_COUNT", 0x02, Integer, 8, 8)
	Offset = basicType("MPI_OFFSET", 0x03, Integer, 8, 8)
)

// The markers of MPI 1. They hold no data, and fix a bound of any type that they are part of.
var (
	LowerMarker = &Type{name: "MPI_LB", code: 0x04, lower: markers{present: true}, digest: emptyDigest}
	UpperMarker = &Type{name: "MPI_UB", code: 0x05, upper: markers{present: true}, digest: emptyDigest}
)

// The pairs of MPI_MINLOC and MPI_MAXLOC, laid out as C structs.
var (
	FloatInt           = pairType("MPI_FLOAT_INT", 0x28, Float32, CInt)
	DoubleInt          = pairType("MPI_DOUBLE_INT", 0x29, Float64, CInt)
	LongInt            = pairType("MPI_LONG_INT", 0x2a, CLong, CInt)
	TwoInt             = pairType("MPI_2INT", 0x2b, CInt, CInt)
	ShortInt           = pairType("MPI_SHORT_INT", 0x2c, CShort, CInt)
	LongDoubleInt      = pairType("MPI_LONG_DOUBLE_INT", 0x2d, CLongDouble, CInt)
	TwoReal            = pairType("MPI_2REAL", 0x30, FReal, FReal)
	TwoDoublePrecision = pairType("MPI_2DOUBLE_PRECISION", 0x31, FDoublePrecision, FDoublePrecision)
	TwoInteger         = pairType("MPI_2INTEGER", 0x32, FInteger, FInteger)
)

var byCode = [256]*Type{
	0x01: Aint, 0x02: Count, 0x03: Offset, 0x04: LowerMarker, 0x05: UpperMarker, 0x07: Packed,
	0x08: CShort, 0x09: CInt, 0x0a: CLong, 0x0b: CLongLong,
	0x0c: CUnsignedShort, 0x0d: CUnsigned, 0x0e: CUnsignedLong, 0x0f: CUnsignedLongLong,
	0x10: Float32, 0x12: Complex64, 0x13: CxxFloatComplex, 0x14: Float64,
	0x16: Complex128, 0x17: CxxDoubleComplex, 0x18: FLogical, 0x19: FInteger,
	0x1a: FReal, 0x1b: FComplex, 0x1c: FDoublePrecision, 0x1d: FDoubleComplex,
	0x1e: FCharacter, 0x20: CLongDouble, 0x24: CLongDoubleComplex, 0x25: CxxLongDoubleComplex,
	0x28: FloatInt, 0x29: DoubleInt, 0x2a: LongInt, 0x2b: TwoInt,
	0x2c: ShortInt, 0x2d: LongDoubleInt, 0x30: TwoReal, 0x31: TwoDoublePrecision,
	0x32: TwoInteger, 0x38: Bool, 0x39: CxxBool, 0x3c: CWchar,
	0x40: Int8, 0x41: Uint8, 0x43: CChar, 0x44: CSignedChar,
	0x45: CUnsignedChar, 0x47: Byte, 0x48: Int16, 0x49: Uint16,
	0x50: Int32, 0x51: Uint32, 0x58: Int64, 0x59: Uint64,
	0xc0: FLogical1, 0xc1: FInteger1, 0xc8: FLogical2, 0xc9: FInteger2,
	0xca: FReal2, 0xd0: FLogical4, 0xd1: FInteger4, 0xd2: FReal4,
	0xd3: FComplex4, 0xd8: FLogical8, 0xd9: FInteger8, 0xda: FReal8,
	0xdb: FComplex8, 0xe0: FLogical16, 0xe1: FInteger16, 0xe2: FReal16,
	0xe3: FComplex16, 0xeb: FComplex32,
}

// ByCode gives a predefined type, or nil if none has this code.
func ByCode(code Code) *Type { return byCode[code] }

// basicType is a single expression so that the compiler evaluates it, not every rank as it starts.
func basicType(name string, code Code, kind Kind, size, alignment int) *Type {
	return &Type{
		name: name, code: code, element: code, basic: code, kind: kind,
		flat: true, size: size, basics: 1, alignment: alignment,
		bounds: interval{0, size}, data: interval{0, size},
		root: [1]layout{{count: 1, length: size}},
	}
}

func pairType(name string, code Code, value, index *Type) *Type {
	var b builder
	b.add(0, 1, 0, value)
	b.add(max(value.size, index.alignment), 1, 0, index)
	t := b.assemble()
	t.name, t.code, t.element, t.kind = name, code, code, Pair
	t.terms = []term{{value, 1}, {index, 1}}
	return t
}
