package mpi

import "github.com/simrun-hpc/simrun/internal/engine/comm"

type request struct {
	object
	*comm.Request
	owner       *errorOwner  // whose handler gets its errors
	generalized *generalized // nil unless it is the user's own
	waits       *waits       // only in a strict job with threads
}

func (c *call) newRequest(q *comm.Request) *request {
	var made *request
	if last := len(c.spareRequests) - 1; last >= 0 {
		made, c.spareRequests = c.spareRequests[last], c.spareRequests[:last]
	} else {
		made = new(request)
	}
	made.Request, made.owner = q, c.owner
	if c.anyThread && c.rank.Job.Strict() {
		made.waits = c.newWaits()
	}
	return made
}

// recycle is for a request that is finished, and has no handle.
func (st *State) recycle(q *request) {
	if !st.rank.Threaded() {
		q.Recycle()
		st.spareRequests = append(st.spareRequests, q)
	}
}

func (c *call) started(q *comm.Request, err error) (*request, error) { return c.newRequest(q), err }

// finishedRequest is for work that is already done, and moved size bytes.
func (c *call) finishedRequest(size int, err error) *request {
	outcome := comm.EmptyStatus
	outcome.Bytes = size
	return c.newRequest(c.endpoint.Completed(outcome, err))
}

// on sends this call's errors to the handler of q's object.
func (c *call) on(q *request) *request {
	c.owner = q.owner
	return q
}

func mpiStart(c *call, h *handle) error { return c.on(c.requests.get(*h)).Start() }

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
		return c.callUser(g.cancel, uintptr(g.state), complete)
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
	return nil, c.discard(q)
}

// discard ends the life of a request's handle.
func (st *State) discard(q *request) error {
	st.requests.remove(q)
	if g := q.generalized; g != nil {
		return st.callUser(g.free, uintptr(g.state))
	}
	return nil
}
