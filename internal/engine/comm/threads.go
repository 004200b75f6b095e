package comm

import "github.com/simrun-hpc/simrun/internal/fault"

// takeTurn reports collectives of two threads that other ranks could match in either order. Those of a window or file are its communicator's.
func (c *Comm) takeTurn() {
	r := c.ep.Rank
	if c.AnyThread || c == c.ep.self {
		return
	}
	if rival := r.TakeTurn(&c.turn); rival != 0 {
		r.Survivable("threads", func() error {
			return fault.New(fault.Other, "two threads of %s make collective calls on %s at once", r.Job.Name(r.ID), c).
				With(r.Job.Side(r.ID, rival, "in another thread")).
				Advise("Nothing orders the calls, so other ranks may match them either way. Order them, or give each thread an object of its own, as with MPI_Comm_dup.")
		})
	}
}
