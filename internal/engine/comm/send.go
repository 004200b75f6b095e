package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// EagerLimit is the size of the largest standard send that completes before its receive is posted.
const EagerLimit = 64 << 10

// A Mode says when a send completes.
type Mode uint8

// The modes.
const (
	Standard Mode = iota
	Synchronous
	Buffered
	Ready
)

// Send returns when the buffer is the caller's again.
func (c *Comm) Send(buffer datatype.Buffer, dest, tag int, mode Mode) error {
	if err := c.checkSend(buffer, dest, tag, mode); err != nil {
		return err
	}
	c.ep.checkOverlap(buffer, kindSend)
	q := c.ep.borrow()
	c.send(q, laneUser, buffer, dest, tag, mode)
	_, err := c.ep.waitBorrowed(q)
	return err
}

// Isend starts a send.
func (c *Comm) Isend(buffer datatype.Buffer, dest, tag int, mode Mode) (*Request, error) {
	if err := c.checkSend(buffer, dest, tag, mode); err != nil {
		return nil, err
	}
	c.ep.checkOverlap(buffer, kindSend)
	q := c.ep.NewRequest()
	c.send(q, laneUser, buffer, dest, tag, mode)
	if q.guarded = c.ep.Rank.Job.GuardsBuffers() && mode != Buffered; q.guarded {
		q.sum = q.buffer.Checksum()
	}
	return q, nil
}

// SendInit makes a persistent send.
func (c *Comm) SendInit(buffer datatype.Buffer, dest, tag int, mode Mode) (*Request, error) {
	if err := c.checkSend(buffer, dest, tag, Standard); err != nil {
		return nil, err
	}
	c.users++
	return c.ep.Persistent(func() (*Request, error) { return c.Isend(buffer, dest, tag, mode) }, c.Free), nil
}

func (c *Comm) checkSend(buffer datatype.Buffer, dest, tag int, mode Mode) error {
	if err := checkTag(tag); err != nil || dest == ProcNull {
		return err
	}
	if tag > portableTag {
		c.ep.noteLargeTag(tag)
	}
	if err := c.checkPeer(dest, fault.Rank, "destination"); err != nil || mode != Buffered {
		return err
	}
	return c.ep.Rank.Forgive(c.checkRoom(buffer.Size()))
}

func checkTag(tag int) error {
	if tag < 0 || tag > MaxTag {
		return fault.New(fault.Tag, "the tag is %d, but must be from 0 to %d", tag, MaxTag)
	}
	return nil
}

func (c *Comm) send(q *Request, lane int64, buffer datatype.Buffer, dest, tag int, mode Mode) {
	if dest == ProcNull {
		q.Complete(EmptyStatus, nil)
		return
	}
	q.peer = dest
	c.ep.send(q, c.peers[dest], keyOf(c.context+lane, c.rank), tag, buffer, mode)
	if mode == Buffered {
		c.takeRoom(q)
	}
}

func (ep *Endpoint) send(q *Request, to job.ID, key matchKey, tag int, buffer datatype.Buffer, mode Mode) {
	r := ep.Rank
	size := buffer.Size()
	q.unbuffered = mode != Synchronous && mode != Buffered && (size > EagerLimit || r.Choose(sched.ChooseUnbuffered, 2) == 1) && !r.AllowedHere(job.Buffering)
	wantsAck := mode == Synchronous || q.unbuffered
	bytes, contiguous := buffer.Contiguous()
	inPlace := wantsAck && contiguous && size > EagerLimit
	at := ep.newEnvelope(envelopeSize(size, inPlace))
	e := shm.At[envelope](ep.segment, at)
	*e = envelope{
		key: key, tag: tag, size: size, signature: buffer.Signature(), site: q.site, source: job.Place{Owner: r.ID},
		inPlace: inPlace, wantsAck: wantsAck, ready: mode == Ready, synchronous: mode == Synchronous,
	}
	if r.On.Used.Heard() {
		q.announceUse(buffer, false, q.listed)
	}
	if r.Directed() {
		r.Progress(uint64(r.Job.Ordinal(to)), uint64(size), uint64(tag)*uint64(min(key.context(), 1)))
		e.sent, q.excusable = r.Mark(), q.unbuffered && size <= EagerLimit
	}
	r.On.Released.Announce(&e.sync)
	if inPlace {
		e.source, q.pin = r.Expose(unsafe.Pointer(&bytes[0]), size)
	} else {
		buffer.Pack(e.payload())
	}
	q.kind, q.buffer, q.peerID, q.key, q.tag, q.envelope, q.stamp = kindSend, buffer, to, key, tag, at, ep.newStamp()
	e.claim.Store(q.stamp)
	if e.stamp = q.stamp; r.On.Sent.Heard() && key.isUsers() {
		r.On.Sent(job.Message{Peer: to, Bytes: size, Stamp: q.stamp})
	}
	if e.wantsAck {
		if ep.awaiting == nil {
			ep.awaiting = map[shm.Offset]*Request{}
		}
		ep.awaiting[at] = q
	} else {
		q.done, q.status = true, EmptyStatus
	}
	ep.push(to, at, e)
}

// newStamp is unlike anything else that an envelope's memory will hold, even after it is reused. So a
// sender can try to cancel a message that it no longer owns.
func (ep *Endpoint) newStamp() int64 {
	ep.stamps++
	return int64(uint64(ep.Rank.ID)*0x9e3779b97f4a7c15+ep.stamps) | -1<<63
}

func (ep *Endpoint) cancelSend(q *Request) {
	if shm.At[envelope](ep.segment, q.envelope).claim.CompareAndSwap(q.stamp, 0) {
		ep.settle(q, Status{Source: AnySource, Tag: AnyTag, Cancelled: true})
	}
}

func (ep *Endpoint) settle(q *Request, status Status) {
	if ep.awaiting[q.envelope] == q {
		delete(ep.awaiting, q.envelope)
	}
	ep.Rank.Withdraw(q.pin)
	q.pin = nil
	q.Complete(status, nil)
}

// borrow gives a blocking call a request without allocating one.
func (ep *Endpoint) borrow() *Request {
	q := ep.spare
	if ep.spare = nil; q == nil {
		q = new(Request)
	}
	q.ep, q.site = ep, ep.Rank.Site()
	return q
}

func (ep *Endpoint) waitBorrowed(q *Request) (Status, error) {
	status, err := q.Wait()
	*q = Request{}
	ep.spare = q
	return status, err
}
