package transfer

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
)

// SetName words the memory at the queue's targets, for the report of a race.
func (q *Queue) SetName(name func() string) {
	if q.checker != nil {
		q.stream.Name = name
	}
}

// Writes reports whether the operation may change its target.
func (op *Op) Writes() bool { return op.Kind != Get && op.Reduce != reduce.NoOp }

// orderAfter is the orders in which the operation follows an earlier one.
func (op *Op) orderAfter(earlier *Op) race.Order {
	switch {
	case earlier.Writes() && op.Writes():
		return race.WriteAfterWrite
	case earlier.Writes():
		return race.ReadAfterWrite
	case op.Writes():
		return race.WriteAfterRead
	default:
		return race.ReadAfterRead
	}
}

// operation is what MPI wants concurrent accumulates to agree on. Locks and flags commonly mix in
// swaps, and one bitwise operation with another, so those are let pass.
func (op *Op) operation() uint32 {
	switch {
	case op.Lock == nil || op.Kind != Update || op.Reduce == reduce.NoOp || op.Reduce == reduce.Replace:
		return 0
	case op.Reduce == reduce.Band || op.Reduce == reduce.Bor || op.Reduce == reduce.Bxor:
		return 0
	default:
		return op.Reduce.Code() + 1
	}
}

func (op *Op) remote() *race.Transfer {
	t := &race.Transfer{
		Place: op.Place, Displacement: op.Displacement, Data: datatype.Buffer{Count: op.Count, Type: op.Type},
		Writes: op.Writes(), Fetches: op.fetches(), Atomic: op.Kind >= Update, Replaces: op.Reduce == reduce.Replace,
		Operation: op.operation(), Unordered: op.Waived, Done: op.Blocking && op.fetches(),
	}
	if t.Size = t.Data.Size(); !t.Fetches {
		t.Size = min(t.Size, op.Origin.Size())
	}
	return t
}

// check shows an operation to the race checker.
func (q *Queue) check(op *Op) {
	use := func(b datatype.Buffer, write bool) {
		if op.Blocking {
			q.checker.Touch(q.rank.Site(), b, b.Size(), write)
		} else {
			q.stream.Lend(b, write, true, op.Place.Owner)
		}
	}
	use(op.Origin, false)
	use(op.Compare, false)
	op.signal = q.stream.Issue(op.remote())
	use(op.Result, true)
	q.last = *op
}

// Requested makes the operation that was just issued a request-based one. Its request is done at once,
// and must call returned, unless that is nil, when the program sees so.
func (q *Queue) Requested(target job.ID) (returned func(), err error) {
	if op := q.last; op.Type != nil {
		q.last = Op{}
		returned = func() { q.stream.Return(op.remote(), op.Origin, op.Result) }
	}
	return returned, q.freeBuffers(target)
}

// Overlook tells the race checker that everything is complete, if it has in fact landed.
func (q *Queue) Overlook() {
	if !q.Pending() {
		q.stream.Abandon()
	}
}
