package sim

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A Request is an operation in flight. It is complete once a wait, or a test that succeeds, has
// returned it. Every request must be completed before its rank ends.
type Request goface.Request

func (q *Request) face() *goface.Request { return (*goface.Request)(q) }

func (c *Comm) started(request *backend.Request, err error) *Request {
	return (*Request)(c.owner().Started(request, err, 0))
}

// Wait waits for the operation. On a complete request it returns the same status again.
func (q *Request) Wait() Status {
	defer q.face().Rank().Call("Request.Wait").Leave()
	return statusOf(q.face().Wait())
}

// Test is a Wait that returns false where that would have waited.
func (q *Request) Test() (Status, bool) {
	defer q.face().Rank().Call("Request.Test").Leave()
	if engine := q.face().Engine(); engine != nil && !engine.Test() {
		return Status{}, false
	}
	return statusOf(q.face().Wait()), true
}

// Cancel withdraws a send or a receive that is not yet matched. The request must still be completed,
// and its status says whether it was cancelled.
func (q *Request) Cancel() {
	defer q.face().Rank().Call("Request.Cancel").Leave()
	if engine := q.face().Engine(); engine != nil {
		q.face().Rank().Check(engine.Cancel())
	}
}

// WaitAll waits for every request that is not nil.
func WaitAll(requests ...*Request) {
	r := ownerOf(requests)
	if r == nil {
		return
	}
	defer r.Call("sim.WaitAll").Leave()
	for _, q := range requests {
		if q != nil {
			q.face().Wait()
		}
	}
}

// WaitAny completes one of the requests that are neither nil nor complete, and returns its index.
// If there is none, the index is [Undefined].
func WaitAny(requests ...*Request) (int, Status) {
	r := ownerOf(requests)
	if r == nil {
		return Undefined, Status{}
	}
	defer r.Call("sim.WaitAny").Leave()
	open := make([]*backend.Request, len(requests))
	for i, q := range requests {
		if q != nil {
			open[i] = q.face().Engine()
		}
	}
	index := r.Endpoint.WaitAny(open)
	if index == Undefined {
		return Undefined, Status{}
	}
	return index, statusOf(requests[index].face().Wait())
}

func ownerOf(requests []*Request) *goface.Rank {
	if i := slices.IndexFunc(requests, func(q *Request) bool { return q != nil }); i >= 0 {
		return requests[i].face().Rank()
	}
	return nil
}
