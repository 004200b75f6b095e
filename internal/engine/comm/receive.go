package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

var procNullStatus = Status{Source: ProcNull, Tag: AnyTag}

// Recv returns when a message is in the buffer.
func (c *Comm) Recv(buffer datatype.Buffer, source, tag int) (Status, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return Status{}, err
	}
	q := c.ep.borrow()
	c.receive(q, laneUser, buffer, source, tag)
	return c.ep.waitBorrowed(q)
}

// Irecv starts a receive.
func (c *Comm) Irecv(buffer datatype.Buffer, source, tag int) (*Request, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return nil, err
	}
	q := c.ep.NewRequest()
	c.receive(q, laneUser, buffer, source, tag)
	return q, nil
}

// RecvInit makes a persistent receive.
func (c *Comm) RecvInit(buffer datatype.Buffer, source, tag int) (*Request, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return nil, err
	}
	c.users++
	return c.ep.Persistent(func() (*Request, error) { return c.Irecv(buffer, source, tag) }, c.Free), nil
}

// Isendrecv starts a send and a receive together.
func (c *Comm) Isendrecv(out datatype.Buffer, dest, sendTag int, in datatype.Buffer, source, recvTag int) (*Request, error) {
	send, receive, err := c.startBoth(out, dest, sendTag, in, source, recvTag)
	if err != nil {
		return nil, err
	}
	return Both(receive, send), nil
}

func (c *Comm) startBoth(out datatype.Buffer, dest, sendTag int, in datatype.Buffer, source, recvTag int) (send, receive *Request, err error) {
	if err = c.checkReceive(source, recvTag); err != nil {
		return nil, nil, err
	}
	if send, err = c.Isend(out, dest, sendTag, Standard); err != nil {
		return nil, nil, err
	}
	receive = c.ep.NewRequest()
	c.receive(receive, laneUser, in, source, recvTag)
	return send, receive, nil
}

// Exchange is Isendrecv and its wait.
func (c *Comm) Exchange(out datatype.Buffer, dest, sendTag int, in datatype.Buffer, source, recvTag int) (Status, error) {
	send, receive, err := c.startBoth(out, dest, sendTag, in, source, recvTag)
	if err != nil {
		return Status{}, err
	}
	if _, sent := send.Retire(); sent {
		return c.ep.waitBorrowed(receive)
	}
	both := Both(receive, send)
	status, err := both.Wait()
	both.Recycle()
	return status, err
}

// Replace is Exchange with one buffer.
func (c *Comm) Replace(buffer datatype.Buffer, dest, sendTag, source, recvTag int) (Status, error) {
	ep := c.ep
	packed := ep.replaced
	if ep.replaced = nil; cap(packed) < buffer.Size() || ep.Rank.Watched() { // a listener knows memory by its address
		packed = buffer.Room()
	}
	packed = packed[:buffer.Size()]
	buffer.Pack(packed)
	status, err := c.Exchange(datatype.Slice(packed, datatype.Packed), dest, sendTag, buffer, source, recvTag)
	if cap(packed) <= mostStaged {
		ep.replaced = packed
	}
	return status, err
}

// IsendrecvReplace is Isendrecv with one buffer.
func (c *Comm) IsendrecvReplace(buffer datatype.Buffer, dest, sendTag, source, recvTag int) (*Request, error) {
	packed := buffer.Room()
	buffer.Pack(packed)
	return c.Isendrecv(datatype.Slice(packed, datatype.Packed), dest, sendTag, buffer, source, recvTag)
}

func (c *Comm) checkReceive(source, tag int) error {
	if uint(tag) <= MaxTag && uint(source) < uint(len(c.peers)) {
		return nil
	}
	return c.checkUnusualReceive(source, tag)
}

func (c *Comm) checkUnusualReceive(source, tag int) error {
	if tag == AnyTag {
		c.checkPromise(hintNoAnyTag)
	} else if err := checkTag(tag); err != nil {
		return err
	}
	switch source {
	case AnySource:
		c.checkPromise(hintNoAnySource)
		return nil
	case ProcNull:
		return nil
	default:
		return c.checkPeer(source, fault.Rank, "source")
	}
}

func (c *Comm) receive(q *Request, lane int64, buffer datatype.Buffer, source, tag int) {
	if source == ProcNull {
		q.Complete(procNullStatus, nil)
		return
	}
	c.ep.checkOverlap(buffer, kindReceive)
	if c.ep.Rank.Job.Strict() {
		c.ep.CheckWritable(buffer)
	}
	q.setBuffer(kindReceive, buffer)
	q.peer, q.peerID, q.tag, q.key = source, c.senderID(source), tag, keyOf(c.context+lane, source)
	if c.ep.Rank.On.Used.Heard() {
		q.announceUse(buffer, true, q.listed)
	}
	if c.ep.Rank.Job.Config.Seeded {
		c.ep.Advance() // so that a wildcard can choose among all that was sent
		if source == AnySource && c.ep.Rank.NotesSteps() {
			c.newWildcard(q)
		}
		if q.after = c.ep.Rank.Mark(); c.ep.Rank.Directed() {
			c.ep.post(q, c.ep.queueOf(q.key))
			c.ep.resolve()
			return
		}
	}
	if in := c.ep.queueOf(q.key); in.firstMessage == nil {
		c.ep.post(q, in)
	} else if m := c.ep.take(q.key, tag); m == nil {
		c.ep.post(q, in)
	} else {
		c.ep.deliver(q, m.at, m.envelope)
		c.ep.reuse(m)
	}
}

func (c *Comm) senderID(source int) job.ID {
	if source == AnySource {
		return 0
	}
	return c.peers[source]
}

// A Probe looks for a message without receiving it.
type Probe struct {
	Source, Tag int
	Wait        bool // until there is one
	Take        bool // so that only Message.Irecv can receive it
}

// Probe gives the status of a message, if one is found. The Message is nil unless one was taken.
func (c *Comm) Probe(p Probe) (status Status, taken *Message, found bool, err error) {
	if err := c.checkReceive(p.Source, p.Tag); err != nil || p.Source == ProcNull {
		return procNullStatus, nil, err == nil, err
	}
	ep, key := c.ep, keyOf(c.context, p.Source)
	var m *Message
	look := func() bool {
		if p.Take {
			m = ep.take(key, p.Tag)
			taken = m
		} else {
			m = ep.find(key, p.Tag)
		}
		return m != nil
	}
	describe := func() job.Reason { return c.describeProbe(p) }
	switch {
	case ep.Rank.Directed():
		if chosen, found := c.selectMessage(p); found {
			key = chosen
			look()
			ep.Rank.Follow(m.envelope.sent)
		}
	case p.Wait:
		ep.Rank.WaitFor(look, describe)
	default:
		ep.Rank.PollFor(look, describe)
	}
	if ep.Rank.NotesSteps() {
		ep.noteProbe(p, m)
	}
	if m == nil {
		return Status{}, nil, false, nil
	}
	ep.Rank.On.Acquired.Announce(&m.envelope.sync)
	if !p.Take && p.Source == AnySource {
		m.show()
	}
	return m.envelope.status(), taken, true, nil
}

func (c *Comm) describeProbe(p Probe) job.Reason {
	ep, sender := c.ep, c.senderID(p.Source)
	about := probing(func() Loose { return ep.incoming(keyOf(c.context, p.Source), sender, p.Tag, 0, ep.Rank.Site()) })
	return job.Reason{Detail: "from " + ep.addressText(sender, p.Source, p.Tag), Peer: sender, About: about}
}

// Irecv receives a message that a probe has taken.
func (m *Message) Irecv(buffer datatype.Buffer) *Request {
	q := m.ep.NewRequest()
	q.setBuffer(kindReceive, buffer)
	q.peer, q.tag, q.key = m.envelope.key.source(), m.envelope.tag, m.envelope.key
	q.peerID = m.envelope.source.Owner
	if m.ep.Rank.On.Used.Heard() {
		q.announceUse(buffer, true, q.listed)
	}
	m.ep.deliver(q, m.at, m.envelope)
	return q
}

// CheckWritable reports, in a strict job, a buffer that is to be written but names some byte twice.
func (ep *Endpoint) CheckWritable(buffer datatype.Buffer) {
	if ep.Rank.Job.Strict() && buffer.Size() > 0 && buffer.OverlapsItself() {
		ep.Rank.Survivable("overlap", func() error {
			return fault.New(fault.Type, "data is written through a datatype whose entries overlap")
		})
	}
}

// A span is the addresses between which a buffer lies.
type span struct{ lo, hi uintptr }

func (s span) meets(other span) bool { return s.lo < other.hi && other.lo < s.hi }

func spanOf(b datatype.Buffer) span {
	if b.Count > 0 && b.Type.IsFlat() {
		return span{uintptr(b.Base), uintptr(b.Base) + uintptr(b.Count*b.Type.Size())}
	}
	lo, hi := b.Span()
	return span{uintptr(b.Base) + uintptr(lo), uintptr(b.Base) + uintptr(hi)}
}

func (q *Request) setBuffer(kind requestKind, b datatype.Buffer) {
	q.kind, q.buffer, q.span = kind, b, spanOf(b)
}

// Only the latest requests are compared, so that starting many costs no more than linear time.
const overlapWindow = 16

// checkOverlap reports a buffer that shares bytes with that of an open request, where either is written.
func (ep *Endpoint) checkOverlap(buffer datatype.Buffer, kind requestKind) {
	if ep.open.last != nil {
		ep.compareWithOpen(buffer, kind)
	}
}

func (ep *Endpoint) compareWithOpen(buffer datatype.Buffer, kind requestKind) {
	q, own := ep.open.last, spanOf(buffer)
	for left := overlapWindow; q != nil && left > 0; q, left = q.previous, left-1 {
		if q.span.meets(own) && (q.kind == kindReceive || q.kind == kindSend && kind == kindReceive) && datatype.Overlap(buffer, q.buffer) {
			ep.Rank.Survivable("overlap", func() error {
				advice := "Wait for the request first, or use separate memory."
				if q.kind != kind && q.site == ep.Rank.Site() {
					advice = "Use separate memory, or MPI_Sendrecv_replace."
				}
				return fault.New(fault.Buffer, "a buffer overlaps that of a request that is still open").With(q.side()).Advise(advice)
			})
			return
		}
	}
}
