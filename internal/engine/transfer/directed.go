package transfer

import (
	"cmp"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// In a directed run each operation lands in a step of its own, which is offered once those that it may not overtake have landed.
type landings struct {
	landed  []*heldOp    // that the rank has yet to wait for
	granted search.Token // the step of the latest lock that the rank need not have waited for
	drained func()
	altered bool
}

// maxSpans bounds the pieces by which an operation is known. One with more counts as touching all between them.
const maxSpans = 4096

// Footprint is the bytes of a buffer that lies at a displacement from a place.
func Footprint(place job.Place, displacement int, b datatype.Buffer) (object search.Object, spans []search.Span) {
	object, base := search.Object{Kind: search.Land}, int64(place.Offset)
	if base == 0 {
		object.Owner, base = int64(place.Owner), int64(place.Address)
	}
	for offset, length := range b.Runs() {
		start := base + int64(displacement+offset)
		if len(spans) < maxSpans {
			spans = append(spans, search.Span{Start: start, End: start + int64(length)})
		} else {
			spans[0] = search.Span{Start: min(spans[0].Start, start), End: max(spans[0].End, start+int64(length))}
		}
	}
	slices.SortFunc(spans, func(a, b search.Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:min(len(spans), 1)]
	for _, span := range spans[len(merged):] {
		if last := &merged[len(merged)-1]; span.Start <= last.End {
			last.End = max(last.End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return object, merged
}

// locate says in an operation's step what it touches.
func (h *heldOp) locate() {
	target := datatype.Buffer{Count: h.Count, Type: h.Type}
	h.step.Object, h.spans = Footprint(h.Place, h.Displacement, target)
	if h.Kind == Update {
		h.step.Piecemeal = target.Size() > h.Type.Element().Size()
		h.step.Blind = !h.fetches() && h.Reduce != reduce.Replace
	}
}

// offerLandings offers the held operations that are free to land.
func (q *Queue) offerLandings(from int) {
	for i := from; i < len(q.held) && !q.postponed; i++ {
		h := q.held[i]
		if h.offer != 0 || slices.ContainsFunc(q.held[:i], h.follows) {
			continue
		}
		step := h.step
		step.After, step.Writes = q.rank.Merge(step.After, q.granted), h.Writes()
		for _, earlier := range q.landed {
			if earlier.number < h.number && h.follows(earlier) {
				step.After = q.rank.Merge(step.After, earlier.offer)
			}
		}
		h.offer = q.rank.Offer(step, h.spans, func(search.Token) { q.landPicked(h) })
	}
}

func (q *Queue) landPicked(h *heldOp) {
	index := slices.Index(q.held, h)
	q.held, q.landed, q.altered = slices.Delete(q.held, index, index+1), append(q.landed, h), h.Kind == Put
	if q.verify(h); len(q.landed) > 2*maxHeld {
		for _, old := range q.landed[:maxHeld] { // no operation is held for that long
			q.rank.Follow(old.offer)
		}
		q.landed = slices.Delete(q.landed, 0, maxHeld)
	}
	if err := q.apply(&h.Op); err != nil {
		q.rank.Fail(err)
	}
	if q.altered {
		q.rank.Tell(search.Altered, h.offer)
	}
	if h.landed != nil {
		h.landed(h.offer)
	}
	if q.offerLandings(index); len(q.held) == 0 && q.drained != nil {
		drained := q.drained
		q.drained = nil
		drained()
	}
}

func (q *Queue) awaitLandings(due func(*heldOp) bool) {
	if slices.ContainsFunc(q.held, due) {
		q.rank.WaitFor(func() bool { return !slices.ContainsFunc(q.held, due) }, func() job.Reason { return job.Reason{} })
	}
	q.landed = slices.DeleteFunc(q.landed, func(h *heldOp) bool {
		if due(h) {
			q.rank.Follow(h.offer)
		}
		return due(h)
	})
}

// Linger has land called in the end. A directed rank has nothing to land by then, and calls landed, which must not wait.
func (q *Queue) Linger(land, landed func()) {
	if q.rank.Linger(land); !q.rank.Directed() {
		return
	}
	if q.drained = landed; len(q.held) == 0 {
		q.drained = nil
		landed()
	}
}

// GrantAfter has the operations of a directed rank land after the step that took their lock.
func (q *Queue) GrantAfter(lock search.Token) { q.granted = lock }
