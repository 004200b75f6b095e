package comm

// longScan is how far a queue is searched for a tag before it gets an index.
const longScan = 32

// A tagIndex lists what a long queue holds, or has held, under each tag, oldest first.
type tagIndex[T any] struct {
	lists map[int][]indexed[T] // nil if there is no index
	room  int                  // for additions, after which it is dropped with all that is stale in it
}

type indexed[T any] struct {
	item  *T
	order uint64
}

func (x *tagIndex[T]) begin() { x.lists, x.room = map[int][]indexed[T]{}, longScan }

// fill is add for what was in the queue at begin.
func (x *tagIndex[T]) fill(tag int, item *T, order uint64) {
	x.room += 2
	x.add(tag, item, order)
}

func (x *tagIndex[T]) add(tag int, item *T, order uint64) {
	if x.room--; x.room < 0 {
		x.lists = nil
	} else {
		x.lists[tag] = append(x.lists[tag], indexed[T]{item, order})
	}
}

// first gives the oldest that is still as it was indexed, or nil.
func (x *tagIndex[T]) first(tag int, waits func(item *T, order uint64) bool) *T {
	for list := x.lists[tag]; len(list) > 0; list = list[1:] {
		if waits(list[0].item, list[0].order) {
			x.lists[tag] = list
			return list[0].item
		}
	}
	delete(x.lists, tag)
	return nil
}

func (in *queue) indexedReceiveFor(tag int) *Request {
	index := &in.receivesByTag
	if index.lists == nil {
		index.begin()
		for q := in.firstReceive; q != nil; q = q.behind {
			index.fill(q.tag, q, q.order)
		}
	}
	posted := func(q *Request, order uint64) bool { return q.queue == in && q.order == order }
	return earlier(index.first(tag, posted), index.first(AnyTag, posted))
}

func (in *queue) indexedMessage(tag int) *Message {
	index := &in.messagesByTag
	if index.lists == nil {
		index.begin()
		for m := in.firstMessage; m != nil; m = m.links[in.link].next {
			index.fill(m.envelope.tag, m, m.order)
		}
	}
	return index.first(tag, func(m *Message, order uint64) bool { return m.source != nil && m.order == order && !m.cancelled() })
}
