package mpi

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type operator struct {
	object
	op       *reduce.Op // of a user's function, not yet bound to a datatype
	function address
	large    bool // the function takes an MPI_Count
	// identity is the handle that it was created with. As an extra argument, which a C function ignores,
	// it lets one relay serve all of another language's operations, even after they are freed.
	identity handle
	bound    boundOperator // at its latest use
}

// A boundOperator is a user's function, for one datatype and one call.
type boundOperator struct {
	op   *reduce.Op
	t    *dtype
	name string
}

func builtInOperator(h handle) *operator {
	if h < abi.MPI_SUM || h > abi.MPI_NO_OP || reduce.ByCode(uint32(h)) == nil {
		return nil
	}
	return &operator{op: reduce.ByCode(uint32(h))}
}

// operationOn returns the operation for data of the given type, whose handle a user's function gets.
func (st *State) operationOn(o *operator, h handle) *reduce.Op {
	if !o.op.IsUser() {
		return o.op
	}
	t := cmp.Or(st.datatypes.find(h), st.datatypes.findFreed(h)) // nil where the datatype is not significant, and nothing is folded
	name := st.rank.CallName()
	if o.bound.op == nil || o.bound.t != t || o.bound.name != name {
		o.bound = boundOperator{t: t, name: name, op: reduce.User(func(in, inout unsafe.Pointer, count int) {
			st.rank.Enter(name, 0) // the engine folds outside the rank, and apply uses the table of handles
			st.apply(o, in, inout, count, t)
			st.rank.Leave()
		}, o.op.Commutes())}
	}
	return o.bound.op
}

func (st *State) apply(o *operator, in, inout unsafe.Pointer, count int, t *dtype) {
	if t.handle == 0 { // freed while a request was using it
		t = t.alias()
		defer st.datatypes.remove(t)
	}
	for done := 0; done < count; {
		// The machine is little-endian, so a length that fits an int can be read as either width.
		length, typeHandle, offset := count-done, st.datatypes.handleOf(t), uintptr(done*t.Extent())
		if !o.large {
			length = min(length, math.MaxInt32)
		}
		done += length
		st.rank.Outside(func() {
			st.native.Call(uintptr(o.function), uintptr(in)+offset, uintptr(inout)+offset,
				uintptr(unsafe.Pointer(&length)), uintptr(unsafe.Pointer(&typeHandle)), uintptr(o.identity))
		})
	}
}

func mpiOpCreate(c *call, function address, commutes bool) (*operator, error) {
	function.pointer("user_fn")
	o := &operator{op: reduce.User(nil, commutes), function: function, large: c.large}
	o.identity = c.operators.handleOf(o)
	return o, nil
}

func mpiOpFree(c *call, o *operator) (*operator, error) {
	if o.isPredefined() {
		return nil, fault.New(fault.Op, "%s is predefined, and cannot be freed", o.op.Name())
	}
	c.operators.remove(o)
	return nil, nil
}

func mpiOpCommutative(_ *call, o *operator) (bool, error) { return o.op.Commutes(), nil }

func mpiReduceLocal(c *call, in, inout address, count int, t handle, o *operator) error {
	operand, result := c.buffer(in, count, t), c.buffer(inout, count, t)
	c.forgive(o.op.CheckReduction(result.Type))
	if in == inout && result.Size() > 0 {
		c.forgive(fault.New(fault.Buffer, "inbuf and inoutbuf are the same buffer").SurvivedBy(fault.OpenMPI, "overlap"))
	}
	if o.op.IsUser() {
		c.apply(o, operand.Base, result.Base, count, c.datatypes.get(t))
		return nil
	}
	left, _ := packedData(operand)
	right, inPlace := packedData(result)
	if o.op.Fold(left, right, result.Type); !inPlace {
		result.Unpack(right)
	}
	return nil
}

func packedData(b datatype.Buffer) (data []byte, inPlace bool) {
	if data, inPlace = b.Contiguous(); !inPlace {
		data = b.Room()
		b.Pack(data)
	}
	return data, inPlace
}
