package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

func tagMatches(wanted, tag int) bool { return wanted == AnyTag || wanted == tag }

// arrive gives a message to the earliest receive that matches it, or else keeps it.
func (ep *Endpoint) arrive(at shm.Offset, e *envelope) {
	if ep.Rank.Directed() {
		ep.keep(at, e)
		ep.Rank.Recheck()
		ep.resolve()
		return
	}
	switch q := ep.receiveFor(e.key, e.tag); {
	case q == nil:
		ep.keep(at, e)
	case e.claim.Swap(0) == 0:
		ep.recycle(at, e)
	default:
		ep.withdraw(q)
		ep.deliver(q, at, e)
	}
}

// receiveFor gives the receive that a message would match, or nil.
func (m *matcher) receiveFor(key matchKey, tag int) *Request {
	source := m.queueOf(key)
	return earlier(source.receiveFor(tag), source.wildcard.receiveFor(tag))
}

func earlier(a, b *Request) *Request {
	if b != nil && (a == nil || b.order < a.order) {
		return b
	}
	return a
}

func (in *queue) receiveFor(tag int) *Request {
	if q := in.firstReceive; q == nil || q.tag == tag {
		return q
	}
	return in.searchReceives(tag)
}

func (in *queue) searchReceives(tag int) *Request {
	q := in.firstReceive
	for passed := 0; q != nil && !tagMatches(q.tag, tag); passed, q = passed+1, q.behind {
		if passed == longScan {
			return in.indexedReceiveFor(tag)
		}
	}
	return q
}

// find gives the message that a receive would match, or nil.
func (ep *Endpoint) find(key matchKey, tag int) *Message {
	q := ep.queueOf(key)
	m := ep.earliest(q, tag)
	if m != nil && q == q.wildcard && key.context() != 0 && ep.Rank.Job.Config.Seeded {
		return ep.anySender(q, tag, m)
	}
	return m
}

// earliest also clears away the cancelled messages that it passes, unless a director may have been offered them.
func (ep *Endpoint) earliest(q *queue, tag int) *Message {
	for m, passed := q.firstMessage, 0; m != nil; m, passed = m.links[q.link].next, passed+1 {
		switch cancelled := m.cancelled(); {
		case !cancelled && tagMatches(tag, m.envelope.tag):
			return m
		case passed >= longScan && tag != AnyTag:
			return q.indexedMessage(tag)
		case cancelled && !ep.Rank.Directed():
			ep.drop(m)
			ep.recycle(m.at, m.envelope)
		}
	}
	return nil
}

func (m *Message) cancelled() bool { return m.envelope.claim.Load() == 0 }

// A seeded wildcard chooses among this many senders, from anywhere among them all.
const mostSenders = 64

// anySender chooses among the earliest eligible message of each source. It is given one of them.
func (ep *Endpoint) anySender(w *queue, tag int, known *Message) *Message {
	for _, m := range slices.Clone(w.shown) {
		if m.source != nil && m == ep.earliest(m.source, tag) {
			return m
		}
	}
	senders, candidates := w.senders, []*Message{known}
	if len(senders) > mostSenders {
		senders = senders[ep.Rank.Choose(sched.ChooseSender, len(senders)-mostSenders+1):][:mostSenders]
	}
	for _, source := range slices.Clone(senders) {
		if m := ep.earliest(source, tag); m != nil && m != known {
			candidates = append(candidates, m)
		}
	}
	slices.SortFunc(candidates, byArrival)
	return candidates[ep.Rank.Choose(sched.ChooseSender, len(candidates))]
}

// take is find, and makes the message the caller's.
func (ep *Endpoint) take(key matchKey, tag int) *Message {
	for {
		m := ep.find(key, tag)
		if m == nil {
			return nil
		}
		ep.drop(m)
		if m.envelope.claim.Swap(0) == 0 {
			ep.recycle(m.at, m.envelope)
			continue
		}
		if m.envelope.ready {
			ep.reportReady(m.envelope)
		}
		return m
	}
}

func (ep *Endpoint) reportReady(e *envelope) {
	ep.Rank.Survivable("ready-send", func() error {
		return fault.New(fault.Other, "a ready send began before its receive was posted").With(ep.senderSide(e))
	})
}
