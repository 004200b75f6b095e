package comm

import (
	"fmt"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// An envelope is a message in the segment. The payload follows it, unless it is left in place.
// The receiver frees it, or sends it back as an acknowledgement if the sender waits for one.
type envelope struct {
	next        shm.Offset
	claim       shm.Word // the send's stamp; whoever zeroes it has received or cancelled the message
	stamp       int64
	after       int64 // this many messages of the receiver's eager ring
	key         matchKey
	tag         int
	size        int
	signature   datatype.Signature
	site        job.Site
	source      job.Place // the payload, when it is in place; Owner is always set
	sync        job.SyncVar
	synchronous bool
	inPlace     bool
	wantsAck    bool // the sender waits for an acknowledgement
	ack         bool
	ready       bool         // sent in ready mode
	sent        search.Token // in a directed run; in an acknowledgement, the match
}

// A rank keeps a few small envelopes that it has received for its own sends, which spares both the allocator.
const (
	smallEnvelope     = 256
	maxSpareEnvelopes = 8
)

func envelopeSize(payload int, inPlace bool) int {
	if inPlace {
		payload = 0
	}
	return max(shm.SizeOf[envelope](1)+payload, smallEnvelope)
}

func (ep *Endpoint) newEnvelope(size int) shm.Offset {
	last := len(ep.spareEnvelopes) - 1
	if size > smallEnvelope || last < 0 {
		return ep.Rank.AllocRaw(size)
	}
	at := ep.spareEnvelopes[last]
	ep.spareEnvelopes = ep.spareEnvelopes[:last]
	return at
}

func (ep *Endpoint) recycle(at shm.Offset, e *envelope) {
	if size := envelopeSize(e.size, e.inPlace); size > smallEnvelope || len(ep.spareEnvelopes) == maxSpareEnvelopes {
		ep.segment.Free(at, size)
	} else {
		ep.spareEnvelopes = append(ep.spareEnvelopes, at)
	}
}

func (e *envelope) payload() []byte {
	if e.size == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(e), unsafe.Sizeof(*e))), e.size)
}

func (e *envelope) status() Status {
	return Status{Source: e.key.source(), Tag: e.tag & MaxTag, Bytes: e.size}
}

// push adds an envelope to a rank's inbox, which is a stack that its owner takes whole.
func (ep *Endpoint) push(to job.ID, at shm.Offset, e *envelope) {
	if ring := ep.ringOf(to); ring != nil {
		e.after = ring.reserved.Load()
	}
	inbox := ep.Rank.Job.Inbox(to)
	for {
		head := inbox.Load()
		e.next = shm.Offset(head)
		if inbox.CompareAndSwap(head, int64(at)) {
			break
		}
	}
	ep.Rank.Job.Wake(to)
}

func (ep *Endpoint) drainInbox() {
	var oldest shm.Offset
	for at := shm.Offset(ep.inbox.Swap(0)); at != 0; {
		e := shm.At[envelope](ep.segment, at)
		at, e.next, oldest = e.next, oldest, at
	}
	for at := oldest; at != 0; {
		e := shm.At[envelope](ep.segment, at)
		next := e.next
		if e.ack {
			q := ep.awaiting[at]
			ep.Rank.On.Matched.Announce(job.Match{Request: &q.attached, Sync: &e.sync})
			ep.Rank.On.Destroyed.Announce(&e.sync)
			if q.evidence = e.sent; !q.excusable {
				q.after = e.sent
			}
			ep.settle(q, EmptyStatus)
			ep.recycle(at, e)
		} else {
			ep.takeEagerBefore(e)
			ep.arrive(at, e)
		}
		at = next
	}
}

// deliver moves a claimed message into a receive, and completes both ends.
func (ep *Endpoint) deliver(q *Request, at shm.Offset, e *envelope) {
	status, room := e.status(), q.buffer.Size()
	status.Bytes = min(e.size, room)
	err := ep.copyPayload(q.buffer, e, status.Bytes)
	switch {
	case e.size > room:
		err = ep.truncation(q, e)
	case e.size > 0 && !e.signature.Matches(q.buffer.Type.Signature(e.size)):
		q.mismatch = fault.New(fault.Type, "a message of %v is received as %v", e.signature, q.buffer.Type.Signature(e.size)).
			With(ep.senderSide(e)).Advise("The types of a send and its receive must match, element by element.")
		if q.listed {
			q.mismatch = q.mismatch.With(q.side())
		}
		if _, whole := q.buffer.Type.Elements(e.size); !whole {
			survivor := fault.OpenMPI
			if _, contiguous := q.buffer.Contiguous(); contiguous {
				survivor = fault.MPICH
			}
			err, q.mismatch = q.mismatch.SurvivedBy(survivor, "type-mismatch"), nil
		}
	}
	on := &ep.Rank.On
	on.Matched.Announce(job.Match{Request: &q.attached, Sync: &e.sync})
	on.Destroyed.Announce(&e.sync)
	if on.Released.Heard() && e.synchronous { // only then does order pass back to the sender
		on.Released(&e.sync)
	}
	if on.Received.Heard() && e.key.isUsers() {
		on.Received(job.Message{Peer: e.source.Owner, Bytes: status.Bytes, Stamp: e.stamp, Site: q.site})
	}
	if ep.Rank.NotesSteps() {
		ep.noteMatch(q, e)
	}
	if e.wantsAck {
		e.ack = true
		ep.push(e.source.Owner, at, e)
	} else {
		ep.recycle(at, e)
	}
	q.Complete(status, err)
}

func (ep *Endpoint) copyPayload(dst datatype.Buffer, e *envelope, size int) error {
	if size == 0 {
		return nil
	}
	if !e.inPlace {
		dst.Unpack(e.payload()[:size])
		return nil
	}
	if p, ok := ep.Rank.Reach(e.source); ok {
		dst.Unpack(unsafe.Slice((*byte)(p), size))
		return nil
	}
	bytes, contiguous := dst.Contiguous()
	if !contiguous {
		bytes = make([]byte, size)
		defer dst.Unpack(bytes)
	}
	return ep.Rank.ReadPrivate(e.source.Owner, bytes[:size], []shm.Span{{Address: e.source.Address, Size: size}})
}

func (ep *Endpoint) senderSide(e *envelope) finding.Side {
	return ep.Rank.Job.Side(e.source.Owner, e.site, fmt.Sprintf("of %s, tag %d", finding.Count(e.size, "byte"), e.tag&MaxTag))
}
