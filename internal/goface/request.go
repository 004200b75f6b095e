package goface

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A Request is an operation in flight, which remembers its outcome.
type Request struct {
	rank        *Rank
	engine      *backend.Request // nil once finished
	elementSize int
	status      comm.Status
}

// Started wraps what an engine call returned. elementSize turns the bytes that are received into a count.
func (r *Rank) Started(engine *backend.Request, err error, elementSize int) *Request {
	r.Check(err)
	return &Request{rank: r, engine: engine, elementSize: elementSize}
}

// Rank is the holder of the request.
func (q *Request) Rank() *Rank { return q.rank }

// Engine is the request itself, or nil once it is finished.
func (q *Request) Engine() *backend.Request { return q.engine }

// Wait waits for the request, finishes it unless that has been done, and gives its outcome.
func (q *Request) Wait() (status comm.Status, elementSize int) {
	if q.engine != nil {
		q.engine.Await()
	}
	if engine := q.engine; engine != nil { // another goroutine may have finished it meanwhile
		var err error
		q.engine = nil
		q.status, err = engine.Finish()
		q.rank.Check(err)
	}
	return q.status, q.elementSize
}
