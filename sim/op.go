package sim

import (
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// An Op combines two elements, in a reduction or an accumulate. The predefined ones also take
// elements that are arrays, or structs whose fields all have one type, and combine them field by field.
type Op goface.Op

// Operations on numbers. Min and Max do not take complex ones.
var (
	Sum  = Op(goface.PredefinedOp(reduce.Sum))
	Prod = Op(goface.PredefinedOp(reduce.Prod))
	Min  = Op(goface.PredefinedOp(reduce.Min))
	Max  = Op(goface.PredefinedOp(reduce.Max))
)

// Logical operations, on booleans and integers.
var (
	And = Op(goface.PredefinedOp(reduce.Land))
	Or  = Op(goface.PredefinedOp(reduce.Lor))
	Xor = Op(goface.PredefinedOp(reduce.Lxor))
)

// Operations on the bits of integers.
var (
	BitAnd = Op(goface.PredefinedOp(reduce.Band))
	BitOr  = Op(goface.PredefinedOp(reduce.Bor))
	BitXor = Op(goface.PredefinedOp(reduce.Bxor))
)

// Operations for windows only: an atomic write and an atomic read.
var (
	Replace = Op(goface.PredefinedOp(reduce.Replace))
	NoOp    = Op(goface.PredefinedOp(reduce.NoOp))
)

// OpFunc makes an operation for reductions, but not for windows. combine must be associative. It need not
// commute: a always comes from lower ranks than b. Any one rank's function may do the work for all.
func OpFunc[T any](combine func(a, b T) T) Op { return Op(goface.UserOp(combine)) }
