package transfer

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

type heldOp struct {
	Op
	fences         int // how many came before it
	number, leader int
	// guarded is a buffer that the program must leave alone, with its checksum.
	guarded datatype.Buffer
	sum     uint64
	site    job.Site
	step    search.Step // if the run notes its steps
	spans   []search.Span
	offer   search.Token
	landed  func(search.Token) // completes the request of a fetch
}

// These bound what a seeded run holds back, and so its memory: operations, and the bytes of one that must be copied.
const (
	maxHeld     = 256
	maxDetached = 256 << 10
)

// hold issues an operation of a seeded run, which may land it much later.
func (q *Queue) hold(op *Op) error {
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
	if q.rank.NotesSteps() && q.InLock {
		h.step = q.rank.NewStep(search.Link)
	} else if q.rank.NotesSteps() {
		h.step = q.rank.NewStep(search.Land)
	}
	if q.rank.Directed() {
		h.locate()
		q.offerLandings(len(q.held) - 1)
	} else if !q.lingering {
		q.lingering = true
		q.rank.Linger(q.landInTheEnd)
	}
	if !q.postponed && !q.rank.Directed() && q.rank.Choose(sched.ChooseHold, 2) == 0 || op.Blocking && (op.fetches() || op.Origin.Size() > maxDetached) {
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
	if q.lingering = false; !q.postponed {
		q.Land()
	}
}

// Land applies all that is held, which completes none of it. An error ends the job.
func (q *Queue) Land() {
	if err := q.landAll(func(*heldOp) bool { return true }); err != nil {
		q.rank.Job.EndWith(q.rank.Finding(err))
	}
}

func (q *Queue) verify(h *heldOp) {
	if h.guarded.Count > 0 && h.guarded.Checksum() != h.sum {
		q.rank.BufferChanged(h.site)
	}
	h.guarded = datatype.Buffer{}
}

// detach frees the origin buffer of an operation that only writes.
func (h *heldOp) detach() {
	packed := h.Origin.Room()
	h.Origin.Pack(packed)
	h.Origin = datatype.Bytes(packed)
}

func (q *Queue) detachWrites(target job.ID) {
	for _, h := range q.held {
		if h.aimsAt(target) && !h.fetches() {
			q.verify(h)
			h.detach()
		}
	}
}

func (q *Queue) freeBuffers(target job.ID) error {
	q.detachWrites(target)
	return q.landAll(func(h *heldOp) bool { return h.aimsAt(target) && h.fetches() })
}

func (h *heldOp) aimsAt(target job.ID) bool { return target == All || h.Place.Owner == target }

func (q *Queue) landAll(due func(*heldOp) bool) error {
	if q.rank.Directed() {
		q.awaitLandings(due)
		return nil
	}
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
		if err := q.land(choices[q.rank.Choose(sched.ChooseOrder, len(choices))]); err != nil {
			return err
		}
	}
}

// land applies a held operation, after those that it may not overtake.
func (q *Queue) land(h *heldOp) error {
	if q.rank.Directed() {
		return q.landAll(func(other *heldOp) bool { return other == h })
	}
	for {
		index := slices.IndexFunc(q.held, func(earlier *heldOp) bool { return earlier == h || h.follows(earlier) })
		if next := q.held[index]; next != h {
			if err := q.land(next); err != nil {
				return err
			}
			continue
		}
		q.held = slices.Delete(q.held, index, index+1)
		if q.verify(h); q.rank.NotesSteps() && !q.InLock { // a directed run needs fewer of those
			q.rank.Took(h.step.ID, 0)
		}
		return q.apply(&h.Op)
	}
}

func (h *heldOp) follows(earlier *heldOp) bool {
	// A fence does not order an earlier fetch, but a blocking one lands behind whatever was fenced.
	fenced := earlier.fences < h.fences && (!earlier.fetches() || h.Blocking && h.fetches())
	ordered := h.Kind >= Update && earlier.Kind >= Update && !h.Unordered && h.Waived&job.OrderOf(earlier.Writes(), h.Writes()) == 0
	if ordered && h.spans != nil { // MPI promises that order only on the same bytes
		ordered = h.step.Object == earlier.step.Object && search.Meet(h.spans, earlier.spans)
	}
	return h.Place.Owner == earlier.Place.Owner && (fenced || ordered || earlier.number == h.leader)
}
