package comm

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// checked is what a request tells the race checker when the program sees that it is done.
type checked struct {
	stream   *race.Stream
	heard    race.Clock
	written  []datatype.Buffer
	returned func()
}

func (q *Request) check() *checked {
	if q.checked == nil {
		q.checked = new(checked)
	}
	return q.checked
}

// OnReturn has f, unless it is nil, run when the program sees that the request is done.
func (q *Request) OnReturn(f func()) {
	if f != nil {
		q.check().returned = f
	}
}

func (q *Request) lend(b datatype.Buffer, write bool) {
	c := q.check()
	if c.stream == nil {
		c.stream = q.ep.checker.NewStream()
	}
	// A receive writes only after its message has ordered it, so it is compared when it returns.
	c.stream.Lend(b, write, !write, 0)
}

// reads comes before the release of a send. A buffer is lent to a request that outlives its call.
func (q *Request) reads(b datatype.Buffer, lent bool) {
	if lent {
		q.lend(b, false)
	} else {
		q.ep.checker.Touch(q.site, b, b.Size(), false)
	}
}

func (q *Request) willWrite(b datatype.Buffer, lent bool) {
	q.check().written = append(q.check().written, b)
	if lent {
		q.lend(b, true)
	}
}

func (q *Request) hear(cell *race.Cell) { q.check().heard = q.ep.checker.Read(cell) }

// checkDelivery passes order from sender to receiver, and back only if the send was synchronous.
func (ep *Endpoint) checkDelivery(q *Request, e *envelope) {
	q.hear(&e.clock)
	ep.checker.Free(&e.clock)
	if e.synchronous {
		ep.checker.Release(&e.clock)
	}
}

func (x *exchange) check(a *participant, blocking bool) {
	q := &a.request
	if x.Kind != Barrier {
		a.sendsNothing, a.receivesNothing = x.role.Sends == NoPart, x.role.Receives == NoPart
	}
	for peer := range x.role.Sends {
		q.reads(x.Send.block(peer), !blocking && !x.InPlace)
	}
	for peer := range x.role.Receives {
		if x.Kind != Exscan || a.comm.rank > 0 {
			q.willWrite(x.Recv.block(peer), !blocking)
		}
	}
}

func (q *Request) checkReturn() {
	c, checker := q.checked, q.ep.checker
	q.checked = nil
	checker.Learn(c.heard)
	if c.stream != nil {
		c.stream.Complete(0, false)
	}
	for _, b := range c.written {
		size := b.Size()
		if q.kind == kindReceive {
			size = q.status.Bytes
		}
		checker.Touch(q.site, b, size, true)
	}
	if c.returned != nil {
		c.returned()
	}
}

// abandon is the end of a request that the program has freed. It may learn of completion by other means.
func (q *Request) abandon() {
	q.ep.unlist(q)
	if c := q.checked; c != nil && c.stream != nil {
		c.stream.Abandon()
	}
}
