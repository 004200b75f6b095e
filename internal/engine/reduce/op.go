// Package reduce holds MPI's reduction operations, which fold packed data.
package reduce

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Op combines two arrays item by item.
type Op struct {
	name     string
	code     uint32
	kinds    kindSet // that it is defined for
	ordered  bool    // not commutative
	function func(in, inout unsafe.Pointer, count int)
}

// user is the code of every operation that is not predefined.
const user = 0x01

// The codes of predefined operations are their handles in the standard ABI.
const ( //c:mpi
	sum     = 0x21 // = MPI_SUM
	minimum = 0x22 // = MPI_MIN
	maximum = 0x23 // = MPI_MAX
	product = 0x24 // = MPI_PROD
	bitAnd  = 0x28 // = MPI_BAND
	bitOr   = 0x29 // = MPI_BOR
	bitXor  = 0x2a // = MPI_BXOR
	and     = 0x30 // = MPI_LAND
	or      = 0x31 // = MPI_LOR
	xor     = 0x32 // = MPI_LXOR
	minLoc  = 0x38 // = MPI_MINLOC
	maxLoc  = 0x39 // = MPI_MAXLOC
	replace = 0x3c // = MPI_REPLACE
	noOp    = 0x3d // = MPI_NO_OP
)

type kindSet uint16

// The standard leaves characters out, but every library takes them as small integers.
const (
	cIntegers  kindSet = 1<<datatype.Signed | 1<<datatype.Unsigned | 1<<datatype.Character
	integers           = cIntegers | 1<<datatype.Integer
	reals              = integers | 1<<datatype.Float | 1<<datatype.Extended
	numbers            = reals | 1<<datatype.Complex | 1<<datatype.ExtendedComplex
	truths             = integers | 1<<datatype.Logical // MPICH takes every integer
	bitStrings         = integers | 1<<datatype.Bits
	pairs      kindSet = 1 << datatype.Pair
	anything           = ^kindSet(0)
)

// The predefined operations.
var (
	Sum     = &Op{name: "MPI_SUM", code: sum, kinds: numbers}
	Prod    = &Op{name: "MPI_PROD", code: product, kinds: numbers}
	Min     = &Op{name: "MPI_MIN", code: minimum, kinds: reals}
	Max     = &Op{name: "MPI_MAX", code: maximum, kinds: reals}
	Band    = &Op{name: "MPI_BAND", code: bitAnd, kinds: bitStrings}
	Bor     = &Op{name: "MPI_BOR", code: bitOr, kinds: bitStrings}
	Bxor    = &Op{name: "MPI_BXOR", code: bitXor, kinds: bitStrings}
	Land    = &Op{name: "MPI_LAND", code: and, kinds: truths}
	Lor     = &Op{name: "MPI_LOR", code: or, kinds: truths}
	Lxor    = &Op{name: "MPI_LXOR", code: xor, kinds: truths}
	MinLoc  = &Op{name: "MPI_MINLOC", code: minLoc, kinds: pairs}
	MaxLoc  = &Op{name: "MPI_MAXLOC", code: maxLoc, kinds: pairs}
	Replace = &Op{name: "MPI_REPLACE", code: replace, kinds: anything, ordered: true}
	NoOp    = &Op{name: "MPI_NO_OP", code: noOp, kinds: anything, ordered: true}
)

const userName = "a user-defined operation"

var byCode = [...]*Op{
	sum: Sum, product: Prod, minimum: Min, maximum: Max, bitAnd: Band, bitOr: Bor, bitXor: Bxor,
	and: Land, or: Lor, xor: Lxor, minLoc: MinLoc, maxLoc: MaxLoc, replace: Replace, noOp: NoOp,
}

// ByCode gives a predefined operation, or nil if none has this code.
func ByCode(code uint32) *Op {
	if int(code) >= len(byCode) {
		return nil
	}
	return byCode[code]
}

// User makes an operation of a function, which gets count items laid out as their datatype says.
func User(function func(in, inout unsafe.Pointer, count int), commutes bool) *Op {
	return &Op{name: userName, code: user, kinds: anything, ordered: !commutes, function: function}
}

// Name gives the C name of a predefined operation.
func (o *Op) Name() string { return o.name }

// Code identifies the operation in every process. All user operations have one code, which is not 0.
func (o *Op) Code() uint32 { return o.code }

// IsUser reports whether the operation was made by User.
func (o *Op) IsUser() bool { return o.code == user }

// Commutes reports whether the operands may be swapped.
func (o *Op) Commutes() bool { return !o.ordered }

// Check refuses a datatype that the operation is not defined for.
func (o *Op) Check(t *datatype.Type) error {
	if o.kinds == anything || t.Size() == 0 {
		return nil
	}
	element := t.Element()
	if element == nil {
		return fault.New(fault.Op, "%s is not defined for a datatype of mixed elements", o.name).
			Advise("A predefined operation needs elements of one predefined type.")
	}
	if o.kinds&(1<<element.Kind()) == 0 {
		undefined := fault.New(fault.Op, "%s is not defined for %s", o.name, element.Name())
		if element.Kind() == datatype.Bits && o.kinds&(1<<datatype.Unsigned) != 0 {
			return undefined.Advise("Bytes are numbers only as MPI_UNSIGNED_CHAR.").SurvivedBy(fault.OpenMPI, "argument")
		}
		return undefined
	}
	return nil
}

// CheckReduction is Check for a reduction, which cannot use the operations that exist for windows.
func (o *Op) CheckReduction(t *datatype.Type) error {
	if o == Replace || o == NoOp {
		return fault.New(fault.Op, "%s is only for one-sided accumulates, not for reductions", o.name)
	}
	return o.Check(t)
}

// Fold sets inout to "in op inout", for the len(in) packed bytes of a type that passed Check. Neither
// slice needs to be aligned.
func (o *Op) Fold(in, inout []byte, t *datatype.Type) {
	if len(in) == 0 {
		return
	}
	inout = inout[:len(in)]
	switch o.code {
	case noOp:
	case replace:
		copy(inout, in)
	case user:
		o.foldUser(in, inout, t)
	default:
		if done := o.combineVectors(inout, in, inout, t.Element()); done < len(in) {
			o.foldScalars(in[done:], inout[done:], t.Element())
		}
	}
}

func (o *Op) foldScalars(in, inout []byte, element *datatype.Type) {
	if o.code == minLoc || o.code == maxLoc {
		foldPairs(o.code, in, inout, element)
	} else {
		foldBasic(o.code, in, inout, element)
	}
}
