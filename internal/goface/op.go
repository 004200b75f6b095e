package goface

import (
	"reflect"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Op is a reduction operation.
type Op struct{ definition *operation } // one word, so that comparing two is quick

type operation struct {
	engine  *reduce.Op
	element reflect.Type // that a user's function takes
}

// PredefinedOp wraps one of the engine's operations.
func PredefinedOp(engine *reduce.Op) Op { return Op{&operation{engine: engine}} }

// UserOp makes an operation of a function, which need not commute.
func UserOp[T any](combine func(a, b T) T) Op {
	fold := func(in, inout unsafe.Pointer, count int) {
		left, right := unsafe.Slice((*T)(in), count), unsafe.Slice((*T)(inout), count)
		for i := range right {
			right[i] = combine(left[i], right[i])
		}
	}
	return Op{&operation{reduce.User(fold, false), reflect.TypeFor[T]()}}
}

// OpFor is the engine's operation. It ends the job if op cannot be given elements of type T.
func OpFor[T any](r *Rank, op Op) *reduce.Op {
	o, element := op.definition, reflect.TypeFor[T]()
	if o == nil {
		r.Fail(fault.New(fault.Op, "the operation is the zero Op"))
	} else if o.element != nil && o.element != element {
		r.Fail(fault.New(fault.Op, "the operation combines values of type %v, but the data has type %v", o.element, element))
	}
	return o.engine
}

// Predefined is the engine's operation, or nil if op is not a predefined one.
func (op Op) Predefined() *reduce.Op {
	if op.definition == nil || op.definition.element != nil {
		return nil
	}
	return op.definition.engine
}
