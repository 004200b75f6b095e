package goface

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/comm"
	"github.com/simrun-hpc/simrun/internal/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/reduce"
)

// A Comm is a communicator.
type Comm struct {
	rank   *Rank
	engine *comm.Comm
	// Kept here, so that they can be read without a call.
	number, size int
	freed        bool
}

// Wrap gives nil for nil.
func (r *Rank) Wrap(engine *comm.Comm) *Comm {
	if engine == nil {
		return nil
	}
	return &Comm{rank: r, engine: engine, number: engine.Rank(), size: engine.Size()}
}

// Self is the communicator of this rank alone.
func (r *Rank) Self() *Comm {
	if r.self == nil {
		r.self = r.Wrap(r.Endpoint.Self())
	}
	return r.self
}

// Parent is the communicator to the ranks that spawned this one, or nil.
func (r *Rank) Parent() *Comm {
	if r.parent == nil || r.parent.freed {
		r.parent = r.Wrap(r.Endpoint.Parent())
	}
	return r.parent
}

// Rank is the holder of the communicator.
func (c *Comm) Rank() *Rank { return c.rank }

// Position is the holder's number and the size of its group.
func (c *Comm) Position() (rank, size int) { return c.number, c.size }

// Engine is the communicator itself. It ends the job if that was freed.
func (c *Comm) Engine() *comm.Comm {
	if c.freed {
		c.rank.Fail(fault.New(fault.Comm, "the communicator was freed"))
	}
	return c.engine
}

// Readable reports whether Engine may be read outside a call.
func (c *Comm) Readable() bool { return c.rank.Unwatched() && !c.freed }

// Retire is Engine for the call that frees the communicator.
func (c *Comm) Retire() *comm.Comm {
	engine := c.Engine()
	if engine == c.rank.Endpoint.World() || c == c.rank.self {
		c.rank.Fail(fault.New(fault.Comm, "%s cannot be freed", engine))
	}
	c.freed = true
	return engine
}

// Refusal returns the error of a call that can fail in a correct program, and ends the job for misuse.
func (r *Rank) Refusal(err error) error {
	if err == nil {
		return nil
	}
	e := fault.Of(err)
	if !e.Blameless {
		r.Fail(err)
	}
	return refusal{r.CallName(), e}
}

type refusal struct {
	call  string
	cause *fault.Error
}

func (e refusal) Error() string { return e.call + ": " + e.cause.Message }

func (e refusal) Is(target error) bool {
	return target == errors.ErrUnsupported && e.cause.Class == fault.UnsupportedOperation
}

// TypeOf is the datatype of an element. It ends the job if T holds pointers.
func TypeOf[T any](r *Rank) *datatype.Type {
	t, err := datatype.For[T]()
	r.Check(err)
	return t
}

// Buffer describes a slice to the engine.
func Buffer[T any](r *Rank, data []T) datatype.Buffer { return datatype.Slice(data, TypeOf[T](r)) }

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

// A Request is an operation in flight, which remembers its outcome.
type Request struct {
	rank        *Rank
	engine      *comm.Request // nil once finished
	elementSize int
	status      comm.Status
}

// Started wraps what an engine call returned. elementSize turns the bytes that are received into a count.
func (r *Rank) Started(engine *comm.Request, err error, elementSize int) *Request {
	r.Check(err)
	return &Request{rank: r, engine: engine, elementSize: elementSize}
}

// Rank is the holder of the request.
func (q *Request) Rank() *Rank { return q.rank }

// Engine is the request itself, or nil once it is finished.
func (q *Request) Engine() *comm.Request { return q.engine }

// Wait waits for the request, finishes it unless that has been done, and gives its outcome.
func (q *Request) Wait() (status comm.Status, elementSize int) {
	if engine := q.engine; engine != nil && !engine.Done() {
		q.rank.Wait(engine)
	}
	if engine := q.engine; engine != nil { // another goroutine may have finished it meanwhile
		var err error
		q.engine = nil
		q.status, err = engine.Finish()
		q.rank.Check(err)
	}
	return q.status, q.elementSize
}
