package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// generalized holds the callbacks of a request that the user completes.
type generalized struct {
	query, free, cancel, state address
	abandoned                  bool
}

func mpiGrequestStart(c *call, query, free, cancel, state address) (*request, error) {
	query.pointer("query_fn")
	free.pointer("free_fn")
	cancel.pointer("cancel_fn")
	q := c.newRequest(c.endpoint.NewRequest())
	q.generalized = &generalized{query: query, free: free, cancel: cancel, state: state}
	return q, nil
}

func mpiGrequestComplete(c *call, q *request) error {
	if q.generalized == nil || q.Done() {
		return fault.New(fault.Request, "the request is not a generalized one that has yet to complete")
	}
	q.Complete(comm.EmptyStatus, nil)
	if q.generalized.abandoned {
		return c.discard(q)
	}
	return nil
}

func (st *State) queryStatus(g *generalized, s *status) error {
	if s == nil {
		s = new(status)
	}
	s.fill(abi.MPI_ANY_SOURCE, abi.MPI_ANY_TAG, 0)
	return st.callUser(g.query, uintptr(g.state), uintptr(unsafe.Pointer(s)))
}
