package comm

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

// These are what Go's typed API needs, in forms that a real library can answer too.

// AllowThreads is that of the rank.
func (ep *Endpoint) AllowThreads() { ep.Rank.AllowThreads() }

// Sendrecv sends and receives with one tag. The two buffers may be the same.
func (c *Comm) Sendrecv(out datatype.Buffer, dest int, in datatype.Buffer, source, tag int) (_ Status, err error) {
	var q *Request
	if out == in {
		q, err = c.IsendrecvReplace(in, dest, tag, source, tag)
	} else {
		q, err = c.Isendrecv(out, dest, tag, in, source, tag)
	}
	if err != nil {
		return Status{}, err
	}
	q.Await()
	return q.Finish()
}
