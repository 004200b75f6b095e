package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
)

// The functions here pass over requests that are not Active, and finish none.

// WaitAll returns when every request is Done.
func (ep *Endpoint) WaitAll(requests []*Request) {
	for _, q := range requests {
		if pending(q) {
			ep.Rank.Wait(q)
		}
	}
}

// TestAll reports whether every request is Done.
func (ep *Endpoint) TestAll(requests []*Request) bool {
	return ep.Rank.PollFor(func() bool { return !slices.ContainsFunc(requests, pending) }, func() job.Reason { return firstPending(requests) })
}

// WaitSome gives the indices of the requests that are Done, at least one, or nil if none is Active.
func (ep *Endpoint) WaitSome(requests []*Request) []int {
	if !slices.ContainsFunc(requests, (*Request).Active) {
		return nil
	}
	ep.Rank.WaitFor(
		func() bool { return slices.ContainsFunc(requests, finished) },
		func() job.Reason { return firstPending(requests) })
	return finishedIndices(requests)
}

// TestSome is WaitSome without the wait. It also reports whether any request is Active.
func (ep *Endpoint) TestSome(requests []*Request) (indices []int, active bool) {
	if !slices.ContainsFunc(requests, (*Request).Active) {
		return nil, false
	}
	ep.Rank.PollFor(func() bool { return slices.ContainsFunc(requests, finished) }, func() job.Reason { return firstPending(requests) })
	return finishedIndices(requests), true
}

// WaitAny gives the index of a request that is Done, or Undefined if none is Active.
func (ep *Endpoint) WaitAny(requests []*Request) int { return ep.pick(ep.WaitSome(requests)) }

// TestAny is WaitAny without the wait. If it would have waited, ok is false.
func (ep *Endpoint) TestAny(requests []*Request) (index int, ok bool) {
	indices, active := ep.TestSome(requests)
	return ep.pick(indices), !active || len(indices) > 0
}

func (ep *Endpoint) pick(indices []int) int {
	if len(indices) == 0 {
		return Undefined
	}
	return indices[ep.Rank.Choose(sched.ChooseOrder, len(indices))]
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
