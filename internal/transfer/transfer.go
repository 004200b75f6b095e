// Package transfer is the one path of every one-sided put, get and atomic, for windows and symmetric
// heaps alike. It separates three moments: issue, completion at the origin, and completion at the
// target. A plain run does all three at once; a seeded run holds the later two back.
package transfer

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/datatype"
	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/internal/race"
	"github.com/simrun-hpc/simrun/internal/reduce"
	"github.com/simrun-hpc/simrun/shm"
)

// A Kind is what an operation does to its target.
type Kind uint8

// The kinds.
const (
	Put         Kind = iota // from Origin
	Get                     // into Result
	Update                  // fold Origin in with Reduce, and give the old value to Result if that is set
	CompareSwap             // store Origin if the target equals Compare, and give the old value to Result
)

// An Op is one transfer whose arguments have been checked.
type Op struct {
	Kind Kind

	// The target is Count elements of Type, Displacement bytes from Place.
	Place        job.Place
	Displacement int
	Count        int
	Type         *datatype.Type

	Origin, Result, Compare datatype.Buffer
	Reduce                  *reduce.Op

	// Lock makes an atomic operation atomic. Without one the target must be a single aligned word of 4
	// or 8 bytes in reachable memory, and the processor does it.
	Lock *shm.Mutex
	// Blocking completes the operation at the origin before Issue returns.
	Blocking bool
	// Unordered lets an atomic operation overtake the origin's earlier ones, as it always may in SHMEM.
	Unordered bool
	// Waived is the orders among its atomics that the program has said it does not need.
	Waived race.Order

	signal *race.Signal
}

func (op *Op) fetches() bool { return op.Result.Count > 0 }

// All stands for every target.
const All job.ID = 0

// A Queue holds the unfinished operations of one window or one SHMEM context.
type Queue struct {
	rank           *job.Rank
	checker        *race.Checker // nil unless the job looks for races
	stream         *race.Stream
	last           Op       // under the checker
	lastSite       job.Site // in a seeded run
	held           []*heldOp
	fences         int
	issued, leader int // numbers of held operations
	lingering      bool
	scratch        []byte
	spans          []shm.Span
}

type heldOp struct {
	Op
	fences         int // how many came before it
	number, leader int
	// guarded is a buffer that the program must leave alone, with its checksum.
	guarded datatype.Buffer
	sum     uint64
	site    job.Site
}

// These bound what a seeded run holds back, and so its memory: operations, and the bytes of one that must be copied.
const (
	maxHeld     = 256
	maxDetached = 256 << 10
)

// NewQueue makes an empty queue.
func NewQueue(r *job.Rank) *Queue {
	q := &Queue{rank: r, checker: race.Of(r)}
	if q.checker != nil {
		q.stream = q.checker.NewStream()
	}
	return q
}

// Issue starts an operation. It keeps no pointer to op.
func (q *Queue) Issue(op *Op) error {
	if q.checker != nil {
		q.check(op)
	}
	if r := q.rank; r.Observer != nil {
		r.Observer.Transferred(r.Token(), op.Place.Owner, op.Count*op.Type.Size(), op.writes())
	}
	if !q.rank.Job.Config.Seeded {
		return q.apply(op)
	}
	q.issued++
	q.lastSite = q.rank.Site()
	if len(q.held) > 0 && q.issued-q.held[0].number > maxHeld { // the rank may be polling for its effect
		if err := q.land(q.held[0]); err != nil {
			return err
		}
	}
	h := &heldOp{Op: *op, fences: q.fences, number: q.issued, leader: q.leader}
	q.leader = 0
	q.held = append(q.held, h)
	if !q.lingering {
		q.lingering = true
		q.rank.Linger(q.landInTheEnd)
	}
	if q.rank.Choose(job.ChooseHold, 2) == 0 || op.Blocking && (op.fetches() || op.Origin.Size() > maxDetached) {
		return q.land(h)
	}
	if op.Blocking {
		h.detach()
	} else if q.rank.Job.GuardsBuffers() {
		if h.guarded = op.Origin; op.Kind == Get {
			h.guarded = op.Result
		}
		h.sum, h.site = h.guarded.Checksum(), q.lastSite
	}
	return nil
}

func (q *Queue) landInTheEnd() {
	q.lingering = false
	if err := q.landAll(func(*heldOp) bool { return true }); err != nil {
		q.rank.Job.EndWith(q.rank.Finding(err))
	}
}

// Lead has the operation that issue issues, if any, land before the next one, which signals it.
func (q *Queue) Lead(issue func() error) error {
	before := q.issued
	if q.checker != nil {
		q.stream.Leading = true
		defer func() { q.stream.Leading = false }()
	}
	err := issue()
	if q.issued != before {
		q.leader = q.issued
	}
	return err
}

func (q *Queue) verify(h *heldOp) {
	if h.guarded.Count > 0 && h.guarded.Checksum() != h.sum {
		q.rank.BufferChanged(h.site)
	}
	h.guarded = datatype.Buffer{}
}

// detach frees the origin buffer of an operation that only writes.
func (h *heldOp) detach() {
	packed := make([]byte, h.Origin.Size())
	h.Origin.Pack(packed)
	h.Origin = datatype.Bytes(packed)
}

// Fence makes what was issued land before what follows, target by target. It completes nothing.
func (q *Queue) Fence() {
	q.fences++
	if q.checker != nil {
		q.stream.Fence()
	}
}

// CompleteLocal gives the buffers of the operations on a target, or All, back to the program.
func (q *Queue) CompleteLocal(target job.ID) error {
	err := q.freeBuffers(target)
	if q.checker != nil {
		q.stream.Complete(target, true)
	}
	return err
}

func (q *Queue) freeBuffers(target job.ID) error {
	for _, h := range q.held {
		if h.aimsAt(target) && !h.fetches() {
			q.verify(h)
			h.detach()
		}
	}
	return q.landAll(func(h *heldOp) bool { return h.aimsAt(target) && h.fetches() })
}

// Complete lands the operations on a target, or All.
func (q *Queue) Complete(target job.ID) (err error) {
	if len(q.held) > 0 {
		err = q.landAll(func(h *heldOp) bool { return h.aimsAt(target) })
	}
	if q.checker != nil {
		q.stream.Complete(target, false)
	}
	return err
}

// Pending reports whether anything has yet to land.
func (q *Queue) Pending() bool { return len(q.held) > 0 }

// Unfinished gives the latest call, if anything has yet to land.
func (q *Queue) Unfinished() job.Site {
	if !q.Pending() {
		return 0
	}
	return q.lastSite
}

func (h *heldOp) aimsAt(target job.ID) bool { return target == All || h.Place.Owner == target }

func (q *Queue) landAll(due func(*heldOp) bool) error {
	for {
		var choices []*heldOp
		for _, h := range q.held {
			if due(h) {
				choices = append(choices, h)
			}
		}
		if len(choices) == 0 {
			return nil
		}
		if err := q.land(choices[q.rank.Choose(job.ChooseOrder, len(choices))]); err != nil {
			return err
		}
	}
}

// land applies a held operation, after those that it may not overtake.
func (q *Queue) land(h *heldOp) error {
	for {
		index := slices.IndexFunc(q.held, func(earlier *heldOp) bool { return earlier == h || h.follows(earlier) })
		if next := q.held[index]; next != h {
			if err := q.land(next); err != nil {
				return err
			}
			continue
		}
		q.held = slices.Delete(q.held, index, index+1)
		q.verify(h)
		return q.apply(&h.Op)
	}
}

func (h *heldOp) follows(earlier *heldOp) bool {
	return h.Place.Owner == earlier.Place.Owner &&
		(earlier.fences < h.fences && (!earlier.fetches() || h.Blocking && h.fetches()) || earlier.number == h.leader || h.Kind >= Update && earlier.Kind >= Update && !h.Unordered && h.Waived&h.orderAfter(&earlier.Op) == 0)
}
