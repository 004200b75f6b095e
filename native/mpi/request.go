package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

type request struct {
	object
	*comm.Request
	owner       *errorOwner  // whose handler gets its errors
	generalized *generalized // nil unless it is the user's own
}

func (c *call) newRequest(q *comm.Request) *request { return &request{Request: q, owner: c.owner} }

func (c *call) started(q *comm.Request, err error) (*request, error) { return c.newRequest(q), err }

// finishedRequest is for work that is already done, and moved size bytes.
func (c *call) finishedRequest(size int, err error) *request {
	outcome := comm.EmptyStatus
	outcome.Bytes = size
	return c.newRequest(endpoint.Completed(outcome, err))
}

// on sends this call's errors to the handler of q's object.
func (c *call) on(q *request) *request {
	c.owner = q.owner
	return q
}

// record stores an outcome in a status that may be ignored, and passes its error on.
func (s *status) record(outcome comm.Status, err error) error {
	s.fill(outcome.Source, outcome.Tag, outcome.Bytes)
	if s != nil && outcome.Cancelled {
		s.cancelled = 1
	}
	return err
}

func (s *status) await(q *comm.Request, err error) error {
	if err != nil {
		return err
	}
	return s.record(q.Wait())
}

func mpiStart(c *call, h *handle) error { return c.on(requests.get(*h)).Start() }

func mpiStartall(c *call, _ int, handles []handle) error {
	for i := range handles {
		check(mpiStart(c, &handles[i]))
	}
	return nil
}

func mpiCancel(c *call, q *request) error {
	if g := c.on(q).generalized; g != nil {
		var complete uintptr
		if q.Done() {
			complete = 1
		}
		return callUser(g.cancel, uintptr(g.state), complete)
	}
	return q.Cancel()
}

func mpiRequestFree(c *call, q *request) (*request, error) {
	if err := c.on(q).Free(); err != nil {
		return nil, err
	}
	if g := q.generalized; g != nil && !q.Done() {
		g.abandoned = true // MPI_Grequest_complete still needs the handle
		return nil, nil
	}
	return nil, q.discard()
}

// discard ends the life of a request's handle.
func (q *request) discard() error {
	requests.remove(q)
	if g := q.generalized; g != nil {
		return callUser(g.free, uintptr(g.state))
	}
	return nil
}

// generalized holds the callbacks of a request that the user completes.
type generalized struct {
	query, free, cancel, state address
	abandoned                  bool
}

func mpiGrequestStart(c *call, query, free, cancel, state address) (*request, error) {
	query.pointer("query_fn")
	free.pointer("free_fn")
	cancel.pointer("cancel_fn")
	q := c.newRequest(endpoint.NewRequest())
	q.generalized = &generalized{query: query, free: free, cancel: cancel, state: state}
	return q, nil
}

func mpiGrequestComplete(_ *call, q *request) error {
	if q.generalized == nil || q.Done() {
		return fault.New(fault.Request, "the request is not a generalized one that has yet to complete")
	}
	q.Complete(comm.EmptyStatus, nil)
	if q.generalized.abandoned {
		return q.discard()
	}
	return nil
}

func (g *generalized) describe(s *status) error {
	if s == nil {
		s = new(status)
	}
	s.fill(abi.MPI_ANY_SOURCE, abi.MPI_ANY_TAG, 0)
	return callUser(g.query, uintptr(g.state), uintptr(unsafe.Pointer(s)))
}
