package ccl

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A message waits in its receiver's inbox. Its send is complete only once it has been received, as NCCL documents.
type message struct {
	part
	next     shm.Offset
	sender   int
	received shm.Word
}

type dispatch struct {
	*Operation
	at shm.Offset
}

func (m *Member) message(at shm.Offset) *message { return shm.At[message](m.segment, at) }

// link is the offset that leads to the oldest message from a sender to a receiver, or the zero at the inbox's end.
func (m *Member) link(sender, receiver int) *shm.Offset {
	link := &m.seats[receiver].inbox
	for *link != 0 && m.message(*link).sender != sender {
		link = &m.message(*link).next
	}
	return link
}

func (o *Operation) send() dispatch {
	const nobody = -1
	m := o.Member
	at := m.rank.Alloc(shm.SizeOf[message](1))
	sent := m.message(at)
	sent.sender = m.Number
	o.deposit(&sent.part)
	m.clique.lock.Lock()
	*m.link(nobody, o.Peer) = at
	m.clique.lock.Unlock()
	m.wake(o.Peer)
	return dispatch{o, at}
}

func (o *Operation) describeMessage() job.Reason {
	return job.Reason{Detail: o.String(), Peer: o.Member.seats[o.Peer].owner}
}

func (d dispatch) Done() bool           { return d.Member.message(d.at).received.Load() != 0 }
func (d dispatch) Describe() job.Reason { return d.describeMessage() }

func (d dispatch) finish() {
	m := d.Member
	m.rank.On.Acquired.Announce(&m.message(d.at).sync)
	m.discard(&m.message(d.at).part)
	m.segment.Free(d.at, shm.SizeOf[message](1))
}

type receipt struct {
	*Operation
	turn    int // among the receives from its sender
	message *message
}

func (o *Operation) expect() *receipt {
	o.Member.expected[o.Peer]++
	return &receipt{Operation: o, turn: o.Member.expected[o.Peer] - 1}
}

func (r *receipt) Describe() job.Reason { return r.describeMessage() }

func (r *receipt) Done() bool {
	m := r.Member
	if r.message != nil || r.turn != m.received[r.Peer] {
		return r.message != nil
	}
	m.clique.lock.Lock()
	defer m.clique.lock.Unlock()
	if link := m.link(r.Peer, m.Number); *link != 0 {
		r.message = m.message(*link)
		*link = r.message.next
		m.received[r.Peer]++
	}
	return r.message != nil
}

func (r *receipt) finish() {
	m, sent := r.Member, r.message
	r.compare(r.Peer, &sent.part)
	m.rank.On.Acquired.Announce(&sent.sync)
	r.collected(r.Peer, copy(r.open(), m.data(&sent.part)))
	m.rank.On.Released.Announce(&sent.sync)
	sent.received.Store(1)
	m.wake(r.Peer)
}
