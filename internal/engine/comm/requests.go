package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// The functions here pass over requests that are not Active, and finish none.

// WaitAll returns when every request is Done.
func (ep *Endpoint) WaitAll(requests []*Request) {
	for _, q := range requests {
		if q != nil {
			q.Await()
		}
	}
}

// TestAll reports whether every request is Done.
func (ep *Endpoint) TestAll(requests []*Request) bool {
	if ep.Rank.Directed() {
		return ep.selectAll(requests...)
	}
	return ep.NoteTest(ep.Rank.PollFor(func() bool { return !slices.ContainsFunc(requests, pending) }, func() job.Reason { return firstPending(requests) }))
}

// WaitSome gives the indices of the requests that are Done, at least one, or nil if none is Active.
func (ep *Endpoint) WaitSome(requests []*Request) []int {
	indices, _ := ep.some(requests, true)
	return indices
}

// TestSome is WaitSome without the wait. It also reports whether any request is Active.
func (ep *Endpoint) TestSome(requests []*Request) (indices []int, active bool) {
	return ep.some(requests, false)
}

func (ep *Endpoint) some(requests []*Request, waits bool) (indices []int, active bool) {
	switch {
	case !slices.ContainsFunc(requests, (*Request).Active):
		return nil, false
	case ep.Rank.Directed():
		return ep.selectSome(requests, waits), true
	}
	ep.lookForFinished(requests, waits)
	if indices = finishedIndices(requests); ep.Rank.NotesSteps() {
		ep.noteSome(requests, indices)
	}
	return indices, true
}

func (ep *Endpoint) lookForFinished(requests []*Request, waits bool) {
	if waits {
		ep.Rank.WaitFor(func() bool { return slices.ContainsFunc(requests, finished) }, func() job.Reason { return firstPending(requests) })
	} else {
		ep.Rank.PollFor(func() bool { return slices.ContainsFunc(requests, finished) }, func() job.Reason { return firstPending(requests) })
	}
}

// WaitAny gives the index of a request that is Done, or Undefined if none is Active.
func (ep *Endpoint) WaitAny(requests []*Request) int {
	index, _ := ep.one(requests, true)
	return index
}

// TestAny is WaitAny without the wait. If it would have waited, ok is false.
func (ep *Endpoint) TestAny(requests []*Request) (index int, ok bool) { return ep.one(requests, false) }

func (ep *Endpoint) one(requests []*Request, waits bool) (index int, ok bool) {
	switch index = search.Nothing; {
	case !slices.ContainsFunc(requests, (*Request).Active):
		return Undefined, true
	case ep.Rank.Directed():
		index = ep.selectAny(requests, waits, false)
	case !ep.Rank.Job.Config.Seeded:
		ep.lookForFinished(requests, waits)
		if first := slices.IndexFunc(requests, finished); first >= 0 {
			index = first
		}
	default:
		ep.lookForFinished(requests, waits)
		if indices := finishedIndices(requests); len(indices) > 0 {
			index = indices[ep.Rank.Choose(sched.ChooseOrder, len(indices))]
		}
		ep.Rank.NoteSelection(search.Test, index)
	}
	if index == search.Nothing {
		return Undefined, false
	}
	return index, true
}

func firstPending(requests []*Request) job.Reason {
	return requests[slices.IndexFunc(requests, pending)].Describe()
}

func pending(q *Request) bool  { return q.Active() && !q.Done() }
func finished(q *Request) bool { return q.Active() && q.Done() }

func finishedIndices(requests []*Request) (indices []int) {
	for i, q := range requests {
		if finished(q) {
			indices = append(indices, i)
		}
	}
	return indices
}
