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
	after       int64    // this position of the receiver's eager ring
	packed      shm.Word // bytes so far, if it is streamed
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
	streamed    bool         // it is sent before it is packed
	inBacklog   bool         // of its sender
	kept        int16        // its entry in the eager ring's list, plus 1, if it came from there
	sent        search.Token // in a directed run; in an acknowledgement, the match
}

func envelopeSize(payload int, inPlace bool) int {
	if inPlace {
		payload = 0
	}
	return shm.SizeOf[envelope](1) + payload
}

func (ep *Endpoint) recycle(at shm.Offset, e *envelope) {
	j, size := ep.Rank.Job, envelopeSize(e.size, e.inPlace)
	if e.kept != 0 {
		ep.unlistKept(e)
	}
	if e.inBacklog {
		j.Backlog(e.source.Owner).Add(-int64(size))
	}
	j.Return(at, size)
}

// A large message is packed and unpacked at once, a chunk apart.
const chunkSize = 32 << 10

func (e *envelope) stream(from datatype.Buffer) {
	for done := 0; done < e.size; {
		chunk := e.payload()[done:min(done+chunkSize, e.size)]
		from.PackAt(chunk, done)
		done += len(chunk)
		e.packed.Publish(int64(done))
	}
}

func (ep *Endpoint) readStream(dst datatype.Buffer, e *envelope, size int) {
	for done := 0; done < size; {
		ep.Rank.Spin(func() bool { return int(e.packed.Load()) > done })
		ready := e.payload()[done:min(int(e.packed.Load()), size)]
		dst.UnpackAt(ready, done)
		done += len(ready)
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
	ep.Rank.Job.WakeSleepers(to)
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
			ep.acknowledged(ep.awaiting[at], e)
			ep.recycle(at, e)
		} else {
			ep.takeEagerBefore(e)
			ep.arrive(at, e)
			ep.openRingIfDue()
		}
		at = next
	}
}

// acknowledged takes nil for a send that has stopped waiting.
func (ep *Endpoint) acknowledged(q *Request, e *envelope) {
	if q == nil {
		return
	}
	ep.Rank.On.Matched.Announce(job.Match{Request: &q.attached, Sync: &e.sync})
	ep.Rank.On.Destroyed.Announce(&e.sync)
	if q.evidence = e.sent; !q.excusable {
		q.after = e.sent
	}
	ep.settle(q, EmptyStatus)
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
	if e.streamed {
		ep.readStream(dst, e, size)
		return nil
	}
	if !e.inPlace {
		dst.Unpack(e.payload()[:size])
		return nil
	}
	return ep.readFromSender(dst, e.source, size)
}

func (ep *Endpoint) readFromSender(dst datatype.Buffer, source job.Place, size int) error {
	if p, ok := ep.Rank.Reach(source); ok {
		dst.Unpack(unsafe.Slice((*byte)(p), size))
		return nil
	}
	read := func(into []byte, from int) error {
		return ep.Rank.ReadPrivate(source.Owner, into, []shm.Span{{Address: source.Address + uintptr(from), Size: len(into)}})
	}
	if bytes, contiguous := dst.Contiguous(); contiguous {
		return read(bytes[:size], 0)
	}
	const pieceRead = 128 << 10 // stays in the second cache
	room := make([]byte, min(size, pieceRead))
	for done := 0; done < size; done += pieceRead {
		piece := room[:min(size-done, pieceRead)]
		if err := read(piece, done); err != nil {
			return err
		}
		dst.UnpackAt(piece, done)
	}
	return nil
}

func (ep *Endpoint) senderSide(e *envelope) finding.Side {
	return ep.Rank.Job.Side(e.source.Owner, e.site, fmt.Sprintf("of %s, tag %d", finding.Count(e.size, "byte"), e.tag&MaxTag))
}
