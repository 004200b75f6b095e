package comm

import (
	"cmp"
	"slices"
	"sync/atomic"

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

// A Message has arrived and is not yet received. It is in two queues: its source's and its context's.
type Message struct {
	ep       *Endpoint
	at       shm.Offset
	envelope *envelope
	source   *queue // nil once it is dropped
	order    uint64
	links    [2]struct{ previous, next *Message }
}

// A queue is what waits under one key, oldest first.
type queue struct {
	key                       matchKey
	firstReceive, lastReceive *Request
	firstMessage, lastMessage *Message
	wildcard                  *queue // of its context; perhaps itself
	link                      int    // which of a message's it uses
	place                     int    // among its wildcard's senders
	receivesByTag             tagIndex[Request]
	messagesByTag             tagIndex[Message]

	// Only a wildcard's queue has these.
	senders []*queue   // that have messages
	shown   []*Message // by a probe, so that the next wildcard must match them too
}

// A matcher keeps a queue for each key, so that a match costs the same with a million senders as with one.
type matcher struct {
	queues             map[matchKey]*queue
	recent             [8]*queue
	sweepAt            int
	receives, messages int
	sequence           uint64
	spareMessage       *Message // the first of a list
	idle               bool     // see Endpoint.Idle

	// Of the program's own. Only the rank writes them, but any thread may read them.
	postedCount, unexpectedCount int64
}

// queueOf gives a queue that, if it is left empty, is valid only until the next call.
func (m *matcher) queueOf(key matchKey) *queue {
	recent := &m.recent[(uint64(key)+uint64(key.context()))%uint64(len(m.recent))]
	if *recent == nil || (*recent).key != key {
		if len(m.queues) >= m.sweepAt {
			m.sweep()
		}
		*recent = m.makeQueue(key)
	}
	return *recent
}

func (m *matcher) makeQueue(key matchKey) *queue {
	q := m.queues[key]
	if q == nil {
		q = &queue{key: key}
		if m.queues[key] = q; key == key.wildcard() {
			q.wildcard, q.link = q, 1
		} else {
			q.wildcard = m.makeQueue(key.wildcard())
		}
	}
	return q
}

// sweep forgets the empty queues.
func (m *matcher) sweep() {
	const spare = 128
	all := m.queues
	m.queues, m.recent = map[matchKey]*queue{}, [len(m.recent)]*queue{}
	for key, q := range all {
		if q.firstReceive != nil || q.firstMessage != nil {
			m.queues[key], m.queues[key.wildcard()] = q, q.wildcard
		}
	}
	m.sweepAt = 2*len(m.queues) + spare
}

func (m *matcher) post(q *Request, in *queue) {
	m.sequence++
	m.receives++
	q.order, q.queue, q.ahead, m.idle = m.sequence, in, in.lastReceive, false
	q.key.count(&m.postedCount, +1)
	if in.receivesByTag.lists != nil {
		in.receivesByTag.add(q.tag, q, q.order)
	}
	if in.lastReceive = q; q.ahead == nil {
		in.firstReceive = q
	} else {
		q.ahead.behind = q
	}
}

// withdraw reports whether the receive was still posted.
func (m *matcher) withdraw(q *Request) bool {
	if q.queue == nil {
		return false
	}
	if q.ahead == nil {
		q.queue.firstReceive = q.behind
	} else {
		q.ahead.behind = q.behind
	}
	if q.behind == nil {
		q.queue.lastReceive = q.ahead
	} else {
		q.behind.ahead = q.ahead
	}
	q.queue, q.ahead, q.behind = nil, nil, nil
	m.receives--
	q.key.count(&m.postedCount, -1)
	return true
}

func (ep *Endpoint) keep(at shm.Offset, e *envelope) {
	message, source := ep.spareMessage, ep.queueOf(e.key)
	if message == nil {
		message = new(Message)
	}
	ep.sequence++
	ep.messages++
	ep.spareMessage, ep.idle = message.links[0].next, false
	*message = Message{ep: ep, at: at, envelope: e, source: source, order: ep.sequence}
	e.key.count(&ep.unexpectedCount, +1)
	if w := source.wildcard; source.firstMessage == nil {
		source.place, w.senders = len(w.senders), append(w.senders, source)
	}
	for link, q := range [2]*queue{source, source.wildcard} {
		if message.links[link].previous = q.lastMessage; q.lastMessage == nil {
			q.firstMessage = message
		} else {
			q.lastMessage.links[link].next = message
		}
		if q.lastMessage = message; q.messagesByTag.lists != nil {
			q.messagesByTag.add(e.tag, message, message.order)
		}
	}
}

func (m *matcher) drop(message *Message) {
	source, w := message.source, message.source.wildcard
	message.source = nil
	m.messages--
	source.key.count(&m.unexpectedCount, -1)
	for link, q := range [2]*queue{source, w} {
		links := message.links[link]
		if links.previous == nil {
			q.firstMessage = links.next
		} else {
			links.previous.links[link].next = links.next
		}
		if links.next == nil {
			q.lastMessage = links.previous
		} else {
			links.next.links[link].previous = links.previous
		}
	}
	if last := len(w.senders) - 1; source.firstMessage == nil {
		w.senders[last].place, w.senders[source.place] = source.place, w.senders[last]
		w.senders = w.senders[:last]
	}
	if i := slices.Index(w.shown, message); i >= 0 {
		w.shown = slices.Delete(w.shown, i, i+1)
	}
}

// reuse is for a message that is dropped, and that nothing refers to.
func (m *matcher) reuse(message *Message) {
	message.links[0].next, m.spareMessage = m.spareMessage, message
}

func byArrival(a, b *Message) int { return cmp.Compare(a.order, b.order) }

// show notes that a probe from any source has found the message.
func (m *Message) show() {
	w := m.source.wildcard
	if at, known := slices.BinarySearchFunc(w.shown, m, byArrival); !known {
		w.shown = slices.Insert(w.shown, at, m)
	}
}

// PostedReceives counts those that wait for a message. It needs no Enter.
func (ep *Endpoint) PostedReceives() int { return int(atomic.LoadInt64(&ep.postedCount)) }

// UnexpectedMessages counts those that wait for a receive, in the eager ring too. It needs no Enter.
func (ep *Endpoint) UnexpectedMessages() int {
	count := atomic.LoadInt64(&ep.unexpectedCount)
	if ring := ep.ringOf(ep.Rank.ID); ring != nil {
		count -= ring.taken.Load() >> cursorBits
		count += ring.reserved.Load() >> cursorBits
	}
	return int(count)
}

func (m *matcher) postedInOrder() (all []*Request) {
	if m.receives == 0 {
		return nil
	}
	for _, queue := range m.queues {
		for q := queue.firstReceive; q != nil; q = q.behind {
			all = append(all, q)
		}
	}
	slices.SortFunc(all, func(a, b *Request) int { return cmp.Compare(a.order, b.order) })
	return all
}

// unreceived lists the user's messages, oldest first.
func (m *matcher) unreceived() (all []*Message) {
	for key, q := range m.queues {
		for message := q.firstMessage; message != nil && key.isUsers() && q == q.wildcard; message = message.links[q.link].next {
			if !message.cancelled() {
				all = append(all, message)
			}
		}
	}
	slices.SortFunc(all, byArrival)
	return all
}
