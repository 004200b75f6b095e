package comm

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A matchKey is a context and a source, which may be AnySource.
type matchKey uint64

const sourceBits = 24

func keyOf(context int64, source int) matchKey {
	return matchKey(context)<<sourceBits | matchKey(source-AnySource)
}

func (k matchKey) context() int64     { return int64(k >> sourceBits) }
func (k matchKey) source() int        { return int(k&(1<<sourceBits-1)) + AnySource }
func (k matchKey) wildcard() matchKey { return keyOf(k.context(), AnySource) }

// isUsers tells the program's messages from the engine's.
func (k matchKey) isUsers() bool { return k.context() != 0 && k.context()%lanes != laneEngine }

func (k matchKey) count(length *int64, change int64) {
	if k.isUsers() {
		*length += change
	}
}

// A Message has arrived and is not yet received. It is on two lists: its source's and its context's.
type Message struct {
	ep       *Endpoint
	at       shm.Offset
	envelope *envelope
	order    uint64
	probed   bool // a wildcard has shown it, so the next wildcard must match it too
	links    [2]struct{ previous, next *Message }
}

func (k matchKey) link() int {
	if k == k.wildcard() {
		return 1
	}
	return 0
}

// A matcher keeps a queue for each key that has something waiting, so that a match costs the same
// with a million senders as with one.
type matcher struct {
	unexpected map[matchKey]struct{ first, last *Message }
	posted     map[matchKey]struct{ first, last *Request }
	lone       *Request // the only posted receive, which is the usual case and stays out of the map
	sequence   uint64
	idle       bool // see Endpoint.Idle

	// Of the program's own. Only the rank writes them, but any thread may read them.
	postedCount, unexpectedCount int64
}

func tagMatches(wantsAck, tag int) bool { return wantsAck == AnyTag || wantsAck == tag }

// arrive gives a message to the earliest receive that matches it, or else keeps it.
func (ep *Endpoint) arrive(at shm.Offset, e *envelope) {
	if ep.Rank.Directed() {
		ep.keep(&Message{ep: ep, at: at, envelope: e})
		ep.Rank.Recheck()
		ep.resolve()
		return
	}
	q := ep.firstPosted(e.key, e.tag)
	if wild := ep.firstPosted(e.key.wildcard(), e.tag); wild != nil && (q == nil || wild.order < q.order) {
		q = wild
	}
	switch {
	case q == nil:
		ep.keep(&Message{ep: ep, at: at, envelope: e})
	case e.claim.Swap(0) == 0:
		ep.recycle(at, e)
	default:
		ep.withdraw(q)
		ep.deliver(q, at, e)
	}
}

func (m *matcher) firstPosted(key matchKey, tag int) *Request {
	q := m.posted[key].first
	if m.lone != nil && m.lone.key == key {
		q = m.lone
	}
	for q != nil && !tagMatches(q.tag, tag) {
		q = q.behind
	}
	return q
}

func (m *matcher) post(q *Request) {
	m.sequence++
	q.order, m.idle = m.sequence, false
	q.key.count(&m.postedCount, +1)
	switch {
	case m.lone != nil:
		m.enqueue(m.lone)
		m.lone = nil
	case len(m.posted) == 0:
		m.lone = q
		return
	}
	m.enqueue(q)
}

func (m *matcher) enqueue(q *Request) {
	if m.posted == nil {
		m.posted = map[matchKey]struct{ first, last *Request }{}
	}
	queue := m.posted[q.key]
	if queue.last == nil {
		queue.first = q
	} else {
		queue.last.behind = q
	}
	queue.last = q
	m.posted[q.key] = queue
}

// withdraw reports whether the receive was still posted.
func (m *matcher) withdraw(q *Request) bool {
	if m.lone == q {
		m.lone = nil
		q.key.count(&m.postedCount, -1)
		return true
	}
	queue := m.posted[q.key]
	var ahead *Request
	link := &queue.first
	for ; *link != q; link = &ahead.behind {
		if ahead = *link; ahead == nil {
			return false
		}
	}
	*link, q.behind = q.behind, nil
	q.key.count(&m.postedCount, -1)
	if queue.last == q {
		queue.last = ahead
	}
	if queue.first == nil {
		delete(m.posted, q.key)
	} else {
		m.posted[q.key] = queue
	}
	return true
}

func (m *matcher) keep(message *Message) {
	if m.unexpected == nil {
		m.unexpected = map[matchKey]struct{ first, last *Message }{}
	}
	m.sequence++
	message.order, m.idle = m.sequence, false
	message.envelope.key.count(&m.unexpectedCount, +1)
	for link, key := range [2]matchKey{message.envelope.key, message.envelope.key.wildcard()} {
		queue := m.unexpected[key]
		if message.links[link].previous = queue.last; queue.last == nil {
			queue.first = message
		} else {
			queue.last.links[link].next = message
		}
		queue.last = message
		m.unexpected[key] = queue
	}
}

func (m *matcher) drop(message *Message) {
	message.envelope.key.count(&m.unexpectedCount, -1)
	for link, key := range [2]matchKey{message.envelope.key, message.envelope.key.wildcard()} {
		queue, links := m.unexpected[key], message.links[link]
		if links.previous == nil {
			queue.first = links.next
		} else {
			links.previous.links[link].next = links.next
		}
		if links.next == nil {
			queue.last = links.previous
		} else {
			links.next.links[link].previous = links.previous
		}
		if queue.first == nil {
			delete(m.unexpected, key)
		} else {
			m.unexpected[key] = queue
		}
	}
}

// PostedReceives counts those that wait for a message. It needs no Enter.
func (ep *Endpoint) PostedReceives() int { return int(atomic.LoadInt64(&ep.postedCount)) }

// UnexpectedMessages counts those that wait for a receive, in the eager ring too. It needs no Enter.
func (ep *Endpoint) UnexpectedMessages() int {
	count := atomic.LoadInt64(&ep.unexpectedCount)
	if ring := ep.ringOf(ep.Rank.ID); ring != nil {
		count -= ring.taken.Load()
		count += ring.reserved.Load()
	}
	return int(count)
}

// find gives the message that a receive would match, or nil.
func (ep *Endpoint) find(key matchKey, tag int) *Message {
	link := key.link()
	for m := ep.unexpected[key].first; m != nil; m = m.links[link].next {
		if !m.eligible(tag) {
			continue
		}
		if key.source() == AnySource && key.context() != 0 && ep.Rank.Job.Config.Seeded {
			return ep.anySender(m, tag)
		}
		return m
	}
	return nil
}

func (m *Message) eligible(tag int) bool {
	return tagMatches(tag, m.envelope.tag) && m.envelope.claim.Load() != 0
}

// anySender chooses among the earliest eligible message of each source, from first on.
func (ep *Endpoint) anySender(first *Message, tag int) *Message {
	var candidates []*Message
	seen := map[matchKey]bool{}
	for m := first; m != nil; m = m.links[1].next {
		if m.eligible(tag) && !seen[m.envelope.key] {
			if m.probed {
				return m
			}
			seen[m.envelope.key] = true
			candidates = append(candidates, m)
		}
	}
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

// unreceived lists the user's messages, oldest first. One may be there twice.
func (m *matcher) unreceived() (all []*Message) {
	for key, queue := range m.unexpected {
		for message := queue.first; message != nil && key.isUsers(); message = message.links[key.link()].next {
			if message.eligible(AnyTag) {
				all = append(all, message)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Message) int { return cmp.Compare(a.order, b.order) })
	return all
}
