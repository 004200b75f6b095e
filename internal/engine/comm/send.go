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
	if uint(tag) <= portableTag && uint(dest) < uint(len(c.peers)) && mode != Buffered {
		return nil
	}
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
	r, size := ep.Rank, buffer.Size()
	q.setBuffer(kindSend, buffer)
	q.peerID, q.key, q.tag = to, key, tag
	if (mode == Standard || !key.isUsers()) && size <= EagerLimit && !r.Watched() && ep.sendEager(q, size) {
		q.done, q.status = true, EmptyStatus
		return
	}
	ep.sendEnvelope(q, mode)
}

func (ep *Endpoint) sendEnvelope(q *Request, mode Mode) {
	r, buffer, to, key, tag := ep.Rank, q.buffer, q.peerID, q.key, q.tag
	size := buffer.Size()
	q.unbuffered = mode != Synchronous && mode != Buffered && (size > EagerLimit || r.Choose(sched.ChooseUnbuffered, 2) == 1) && !r.AllowedHere(job.Buffering)
	wantsAck, plain := mode == Synchronous || q.unbuffered, !r.Job.Strict()
	throttled := plain && mode == Standard && !wantsAck && !q.listed && to != r.ID && ep.isFarAhead()
	bytes, contiguous := buffer.Contiguous()
	inPlace := wantsAck && contiguous && size > EagerLimit && !ep.stage(q, bytes)
	at := r.Lend(envelopeSize(size, inPlace))
	e := shm.At[envelope](ep.segment, at)
	streamed := plain && wantsAck && size > EagerLimit && !inPlace && !r.Pace().Crowded()
	*e = envelope{
		key: key, tag: tag, size: size, signature: buffer.Signature(), site: q.site, source: job.Place{Owner: r.ID},
		inPlace: inPlace, wantsAck: wantsAck || throttled, ready: mode == Ready, synchronous: mode == Synchronous,
		streamed: streamed, inBacklog: plain && !wantsAck,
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
	} else if !streamed {
		buffer.Pack(e.payload())
	}
	if e.inBacklog {
		r.Job.Backlog(r.ID).Add(int64(envelopeSize(size, false)))
	}
	ep.stamps++
	q.envelope, q.stamp = at, stampOf(r.ID, ep.stamps)
	e.claim.Publish(q.stamp)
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
	if ep.push(to, at, e); streamed {
		e.stream(buffer)
	} else if throttled {
		ep.letReceiverCatchUp(q)
	}
}

// mostStaged bounds the large sends that a rank has in the segment.
const mostStaged = 4 << 20

// stage reports whether a large send should be copied to the segment. Two copies take less time than the
// kernel's one from another process.
func (ep *Endpoint) stage(q *Request, bytes []byte) bool {
	j := ep.Rank.Job
	if !j.Config.Processes || j.Strict() || q.peerID == ep.Rank.ID || ep.staged+len(bytes) > mostStaged {
		return false
	}
	if _, shared := j.Segment.Find(unsafe.Pointer(&bytes[0]), len(bytes)); shared {
		return false
	}
	q.staged = len(bytes)
	ep.staged += q.staged
	return true
}

// stampOf is unlike anything else that an envelope's memory will hold, even after it is reused. So a
// sender can try to cancel a message that it no longer owns.
func stampOf(rank job.ID, number uint64) int64 {
	return int64(uint64(rank)*0x9e3779b97f4a7c15+number) | -1<<63
}

func (ep *Endpoint) unclaim(at shm.Offset, stamp int64) bool {
	return shm.At[envelope](ep.segment, at).claim.CompareAndSwap(stamp, 0)
}

func (ep *Endpoint) cancelSend(q *Request) {
	if q.position != 0 && ep.cancelEager(q) || q.position == 0 && ep.unclaim(q.envelope, q.stamp) {
		ep.settle(q, Status{Source: AnySource, Tag: AnyTag, Cancelled: true})
	}
}

func (ep *Endpoint) settle(q *Request, status Status) {
	if ep.awaiting[q.envelope] == q {
		delete(ep.awaiting, q.envelope)
	}
	ep.Rank.Withdraw(q.pin)
	ep.staged -= q.staged
	q.pin, q.staged = nil, 0
	q.Complete(status, nil)
}

func (ep *Endpoint) waitBorrowed(q *Request) (Status, error) {
	q.Await()
	if status, ended := q.Retire(); ended {
		return status, nil
	}
	status, err := q.Finish()
	ep.reuseRequest(q)
	return status, err
}
