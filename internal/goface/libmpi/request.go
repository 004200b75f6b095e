//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"runtime"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// A Request is an operation in flight, whose buffers are pinned.
type Request struct {
	ep       *Endpoint
	handle   C.MPI_Request
	pinner   runtime.Pinner
	combiner *combiner
	receives bool
	source   int // that a receive has asked for

	done   bool
	status comm.Status
	err    error
}

func (ep *Endpoint) newRequest(buffers ...datatype.Buffer) *Request {
	q := &Request{ep: ep, status: comm.EmptyStatus}
	for _, b := range buffers {
		q.pinner.Pin(b.Base)
	}
	ep.requests[q] = struct{}{}
	return q
}

func (q *Request) start(begin func() C.struct_started) (*Request, error) {
	return q, q.ep.call(func() C.int {
		s := begin()
		q.handle = s.request
		return s.code
	})
}

// complete keeps the rank's lock, since the library lets only one thread at a time use a request.
func (q *Request) complete(blocking bool) bool {
	if q.done {
		return true
	}
	var o C.struct_outcome
	q.err = q.ep.call(func() C.int {
		o = C.complete(q.handle, C.bool(blocking))
		return o.code
	})
	if q.done = o.found != 0 || q.err != nil; !q.done {
		return false
	}
	if q.status.Cancelled = o.cancelled != 0; q.receives && !q.status.Cancelled {
		q.status = statusOf(o, q.source)
	}
	q.pinner.Unpin()
	q.ep.returnCombiner(q.combiner)
	delete(q.ep.requests, q)
	return true
}

func (q *Request) Test() bool { return q.complete(false) }

func (q *Request) Await() {
	for !q.complete(!q.ep.preemptible) {
		q.ep.pause()
	}
}

func (q *Request) Finish() (comm.Status, error) { return q.status, q.err }

func (q *Request) Wait() (comm.Status, error) {
	q.Await()
	return q.Finish()
}

func (q *Request) Cancel() error {
	if q.done {
		return nil
	}
	return q.ep.call(func() C.int { return C.MPI_Cancel(&q.handle) })
}

func (ep *Endpoint) WaitAny(requests []*Request) int {
	for slices.ContainsFunc(requests, func(q *Request) bool { return q != nil }) {
		if index := slices.IndexFunc(requests, func(q *Request) bool { return q != nil && q.Test() }); index >= 0 {
			return index
		}
		ep.pause()
	}
	return comm.Undefined
}
