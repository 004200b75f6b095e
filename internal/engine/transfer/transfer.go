// Package transfer is the one path of every one-sided put, get and atomic, for windows and symmetric
// heaps alike. It separates three moments: issue, completion at the origin, and completion at the
// target. A plain run does all three at once; a seeded run holds the later two back.
package transfer

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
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
	// Patient lets a write wait in its target's mailbox, since that rank will synchronize before it looks.
	Patient bool
	// Unordered lets an atomic operation overtake the origin's earlier ones, as it always may in SHMEM.
	Unordered bool
	// Waived is the orders among its atomics that the program has said it does not need.
	Waived job.Order
	// SharedLock is for listeners, as in job.Transfer.
	SharedLock bool

	hidden   bool
	attached job.Attachments
}

func (op *Op) fetches() bool { return op.Result.Count > 0 }

// All stands for every target.
const All job.ID = 0

// Copies are the public copies of a window, which transfers reach in place of the ranks' own memory.
type Copies interface {
	Number() int64
	// Move writes data to some of a rank's addresses, or reads it from them.
	Move(owner job.ID, data []byte, spans []shm.Span, write bool) error
}

// A Queue holds the unfinished operations of one window or one SHMEM context.
type Queue struct {
	Copies Copies // nil unless its window has the separate memory model
	InLock bool   // its atomics are those of SHMEM's locks

	rank               *job.Rank
	memory             func() string
	attached           job.Attachments
	last               *job.Transfer // if anything listens
	lastSite           job.Site      // in a seeded run
	held               []*heldOp
	fences             int
	issued, leader     int // numbers of held operations
	lingering, leading bool
	postponed          bool
	scratch            []byte
	spans              []shm.Span
	courier            courier
	landings
}

// NewQueue makes an empty queue. memory words what is at its targets, for a finding.
func NewQueue(r *job.Rank, memory func() string) *Queue { return &Queue{rank: r, memory: memory} }

// Issue starts an operation. It keeps no pointer to op.
func (q *Queue) Issue(op *Op) error {
	if q.rank.On.Issued.Heard() {
		q.announce(op)
	}
	if q.rank.UnderInquiry() {
		q.tellInquiry(op)
	}
	if !q.rank.Job.Config.Seeded {
		return q.apply(op)
	}
	return q.hold(op)
}

// Lead has the operation that issue issues, if any, land before the next one, which signals it.
func (q *Queue) Lead(issue func() error) error {
	before := q.issued
	q.leading = true
	err := issue()
	q.leading = false
	if q.issued != before {
		q.leader = q.issued
	}
	return err
}

// Fence makes what was issued land before what follows, target by target. It completes nothing.
func (q *Queue) Fence() {
	OrderMemory()
	q.fences++
	q.rank.On.Fenced.Announce(&q.attached)
}

// CompleteLocal gives the buffers of the operations on a target, or All, back to the program.
func (q *Queue) CompleteLocal(target job.ID) error {
	err := q.freeBuffers(target)
	OrderMemory()
	q.rank.On.Completed.Announce(job.Completion{Queue: &q.attached, Target: target, OriginOnly: true})
	return err
}

// Complete lands the operations on a target, or All.
func (q *Queue) Complete(target job.ID) (err error) {
	if q.Pending() {
		err = q.landAll(func(h *heldOp) bool { return h.aimsAt(target) })
	}
	OrderMemory()
	q.rank.On.Completed.Announce(job.Completion{Queue: &q.attached, Target: target})
	return err
}

// Leave is CompleteLocal for all, and leaves the rest to each target's end of its exposure of a window.
func (q *Queue) Leave(window int64) (err error) {
	if q.Pending() {
		err = q.freeBuffers(All)
	}
	OrderMemory()
	q.rank.On.Completed.Announce(job.Completion{Queue: &q.attached, Exposure: window})
	return err
}

// Postpone lets nothing land by itself until Grant, which must come before any completion. It is for a seeded run.
func (q *Queue) Postpone() { q.postponed = true }

// Grant undoes Postpone.
func (q *Queue) Grant() {
	q.postponed = false
	q.rank.On.Granted.Announce(&q.attached)
	if q.rank.Directed() {
		q.offerLandings(0)
	}
}

// Pending reports whether anything has yet to land, as far as the rank can know.
func (q *Queue) Pending() bool { return len(q.held)+len(q.landed) > 0 }

// Unfinished gives the latest call, if anything has yet to land.
func (q *Queue) Unfinished() job.Site {
	if !q.Pending() {
		return 0
	}
	return q.lastSite
}
