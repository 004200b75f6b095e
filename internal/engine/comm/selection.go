package comm

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/shm"
)

// In a directed run the director says which requests a test, or a wait for any, finds complete.

// Excuse gives what would complete the request, or a part of it, in a library that waits less. It is nil if nothing would.
func (q *Request) Excuse() func() {
	for _, part := range q.parts {
		if excuse := part.Excuse(); excuse != nil {
			return excuse
		}
	}
	switch {
	case q.done || !q.excusable:
		return nil
	case q.kind == kindSend:
		return func() {
			shm.At[envelope](q.ep.segment, q.envelope).wantsAck = false
			q.ep.settle(q, EmptyStatus)
		}
	case q.participant.sparse:
		return q.participant.excuseFromRest()
	case !q.participant.isAbsent(q.participant.needs):
		return func() {
			q.participant.until = q.participant.needs
			q.ep.advanceCollectives()
		}
	default:
		return nil
	}
}

// outlook says whether all of the requests can be reported complete.
func (ep *Endpoint) outlook(requests []*Request) (all job.Outlook) {
	var leaves []*Request
	var gather func([]*Request) bool
	gather = func(requests []*Request) bool {
		for _, q := range requests {
			switch {
			case !q.Active():
			case len(q.parts) > 0:
				if !gather(q.parts) {
					return false
				}
			case q.done || q.Excuse() != nil:
				leaves = append(leaves, q)
			default:
				return false
			}
		}
		return true
	}
	if all.Open = gather(requests); !all.Open {
		return all
	}
	if slices.ContainsFunc(leaves, pending) {
		all.Excuse = func() {
			for _, q := range leaves {
				if excuse := q.Excuse(); excuse != nil {
					excuse()
				}
			}
		}
		return all
	}
	for _, q := range leaves {
		all.After, all.Evidence = ep.Rank.Merge(all.After, q.after), ep.Rank.Merge(all.Evidence, q.evidence)
	}
	return all
}

// Option is that all of the requests are complete.
func (ep *Endpoint) Option(number int, requests ...*Request) job.Option {
	requests = slices.Clone(requests)
	option := job.Option{Number: number, Look: func() job.Outlook { return ep.outlook(requests) }}
	for _, q := range requests {
		option.Subject = search.Mix(option.Subject, uint64(uintptr(unsafe.Pointer(q))))
	}
	return option
}

func (ep *Endpoint) selectAll(requests ...*Request) bool {
	selection := job.Selection{Kind: search.Test, Options: []job.Option{ep.Option(0, requests...)}, Describe: anyPending(requests)}
	found := ep.Rank.Select(selection) != search.Nothing
	for _, q := range requests {
		if found && q.Active() {
			q.follow()
		}
	}
	return found
}

// selectAny gives the index of one of the active requests, or search.Nothing.
func (ep *Endpoint) selectAny(requests []*Request, waits, lowest bool) int {
	selection := job.Selection{Kind: search.Test, Waits: waits, Lowest: lowest, Describe: anyPending(requests)}
	for i, q := range requests {
		if q.Active() {
			selection.Options = append(selection.Options, ep.Option(i, q))
		}
	}
	i := ep.Rank.Select(selection)
	if i != search.Nothing {
		requests[i].follow()
	}
	return i
}

// selectSome chooses the lowest request of the set, and then for each later one whether it is in.
func (ep *Endpoint) selectSome(requests []*Request, waits bool) (indices []int) {
	first := ep.selectAny(requests, waits, true)
	for i := first; first != search.Nothing && i < len(requests); i++ {
		if i == first || requests[i].Active() && ep.selectAll(requests[i]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// noteSome has a seeded run note the choices of a selectSome that would give these indices.
func (ep *Endpoint) noteSome(requests []*Request, indices []int) {
	if len(indices) == 0 {
		ep.NoteTest(false)
		return
	}
	ep.Rank.NoteSelection(search.Test, indices[0])
	for i := indices[0] + 1; i < len(requests); i++ {
		if requests[i].Active() {
			ep.NoteTest(slices.Contains(indices, i))
		}
	}
}

// NoteTest has a seeded run note the result of a test, and gives it back.
func (ep *Endpoint) NoteTest(found bool) bool {
	if found {
		ep.Rank.NoteSelection(search.Test, 0)
	} else {
		ep.Rank.NoteSelection(search.Test, search.Nothing)
	}
	return found
}

func anyPending(requests []*Request) func() job.Reason {
	return func() job.Reason {
		if !slices.ContainsFunc(requests, pending) {
			return job.Reason{}
		}
		return firstPending(requests)
	}
}

// CompleteAfter completes a request that no library could have completed before that moment.
func (q *Request) CompleteAfter(t search.Token) {
	q.after, q.evidence = t, t
	q.Complete(EmptyStatus, nil)
}

// follow is for a request that the program has seen to be complete.
func (q *Request) follow() {
	q.ep.Rank.Follow(q.after)
	q.after, q.evidence = 0, 0
	for _, part := range q.parts {
		part.follow()
	}
}

// mayHaveMatched has the director choose whether a receive is matched before it is cancelled.
// A match that has been made cannot be undone, and a send's fate is not a step.
func (q *Request) mayHaveMatched() {
	switch ep := q.ep; {
	case q.kind == kindReceive && !ep.Rank.Directed():
		ep.NoteTest(q.done)
	case q.kind == kindSend, q.kind == kindReceive && !ep.selectAll(q) && q.done:
		ep.Rank.Escape(search.Cancels)
	}
}
