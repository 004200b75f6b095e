package transfer

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// Writes reports whether the operation may change its target.
func (op *Op) Writes() bool { return op.Kind != Get && op.Reduce != reduce.NoOp }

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

func (q *Queue) announce(op *Op) {
	t := q.last
	if q.last = nil; t == nil { // a listener that looks up the call's line may let another thread in
		t = new(job.Transfer)
	}
	*t = job.Transfer{
		Queue: &q.attached, Memory: q.memory, Leading: q.leading, Blocking: op.Blocking, Postponed: q.postponed,
		Place: op.Place, Displacement: op.Displacement, Target: datatype.Buffer{Count: op.Count, Type: op.Type},
		Origin: op.Origin, Compare: op.Compare, Result: op.Result,
		Writes: op.Writes(), Atomic: op.Kind >= Update, Replaces: op.Reduce == reduce.Replace, Operation: op.operation(),
		Waived: op.Waived, InOrder: op.Kind >= Update && !op.Unordered, SharedLock: op.SharedLock,
	}
	if q.Copies != nil {
		t.Separate = q.Copies.Number()
	}
	q.rank.On.Issued.Announce(t)
	op.attached, op.hidden, q.last = t.Attachments, t.Hidden, t
}

// Requested makes the operation that was just issued a request-based one. complete must not wait.
func (q *Queue) Requested(target job.ID, request *job.Attachments, complete func(after search.Token)) error {
	if t := q.last; t != nil {
		q.last, t.Request = nil, request
		q.rank.On.Requested.Announce(t)
	}
	if !q.rank.Directed() {
		complete(0)
		return q.freeBuffers(target)
	}
	// A fetch of a directed run may land at any time until its request is found complete.
	if last := len(q.held) - 1; last >= 0 && q.held[last].aimsAt(target) && q.held[last].fetches() && q.held[last].landed == nil {
		q.held[last].landed = complete
	} else {
		complete(0)
	}
	q.detachWrites(target)
	return nil
}

// Overlook lets everything count as complete, if it has in fact landed.
func (q *Queue) Overlook() {
	if !q.Pending() {
		q.rank.On.Overlooked.Announce(&q.attached)
	}
}
