package comm

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// An eagerRing is a ring buffer of messages beside a rank's inbox, which spares them an envelope and most of their
// cache misses. A sender that finds it full uses the inbox. internal/face/mpi/c/hot_messages.h works on it too.
//
// Two rules keep each sender's order. An envelope says which of the ring's messages go before it. Any other
// is taken only if the inbox is still empty once it has been seen.
//
// A position in it is a count of messages, above a cursor in the lines of payload that follow the ring.
type eagerRing struct { //c:mpi
	reserved   shm.Word `c:"uint64_t"`
	knownTaken shm.Word `c:"uint64_t"` // spares senders the receiver's cache line
	_          [112]byte
	lines      int64 // a power of two
	_          [120]byte
	taken      shm.Word `c:"uint64_t"`
	closed     shm.Word `c:"uint64_t"` // too many of its messages are kept, so knownTaken must stay as it is
	_          [112]byte
	messages   [ringLength]eagerMessage
	claims     [ringLength]shm.Word     // whoever first stores a message's position has received or cancelled it
	kept       [2 * ringLength]shm.Word // envelopes that its messages were moved to, for a sender that cancels
}

const ( //c:mpi
	ringLength = 128
	cursorBits = 20
	lineSize   = 64
)

// An eagerMessage is a standard send of one basic type.
type eagerMessage struct { //c:mpi
	position shm.Word `c:"uint64_t"` // that follows it; stored last
	key      matchKey
	sender   job.ID
	site     job.Site
	tag      int32
	size     int32
	datatype uint64
	payload  [80]byte // if it fits
}

const (
	// A rank opens its ring after this many envelopes, in a job that is not too large for all to have one.
	envelopesBeforeRing = 8
	mostRings           = job.MaxProcesses
	// Ranks that share a core share its cache.
	ringPayload, crowdedRingPayload = 4 * EagerLimit, 32 << 10
)

// A Route is what C needs to send eager messages to one rank from the current call.
type Route struct { //c:mpi
	eagerRing uintptr `c:"struct eager_ring *"`
	sleepers  uintptr `c:"const int64_t *"`
	key       matchKey
	sender    job.ID
	site      job.Site
	receiver  job.ID
}

// RouteTo follows a send that has succeeded. There is no route until the receiver has an eager ring.
func (c *Comm) RouteTo(dest int) (route Route, open bool) {
	r := c.ep.Rank
	if dest == ProcNull {
		return route, false
	}
	to := c.peers[dest]
	ring := c.ep.ringOf(to)
	if ring == nil {
		return route, false
	}
	sleepers := unsafe.Pointer(r.Job.Sleepers(to))
	return Route{uintptr(unsafe.Pointer(ring)), uintptr(sleepers), keyOf(c.context, c.rank), r.ID, r.Site(), to}, true
}

// An Address is what C needs to tell which eager messages a communicator takes.
type Address struct { //c:mpi
	anySource matchKey // to which a source adds its rank and 1
	peers     int32
	wildcards bool // no hint can rule them out
}

// Address holds until the hints are set.
func (c *Comm) Address() Address {
	return Address{keyOf(c.context, AnySource), int32(len(c.peers)), c.hints == nil}
}

// EagerRing leads C to the rank's own, which is nil until the rank has received a few messages.
func (ep *Endpoint) EagerRing() unsafe.Pointer { return unsafe.Pointer(&ep.eagerRing) }

// Idle gives a flag that holds only while no request is open, no receive posted and no message kept.
// Once cleared, it is set again only by this call.
func (ep *Endpoint) Idle() *bool {
	ep.idle = ep.open.first == nil && ep.receives == 0 && ep.messages == 0
	return &ep.idle
}

func (ep *Endpoint) openRingIfDue() {
	r := ep.Rank
	if ep.envelopes++; ep.envelopes != envelopesBeforeRing || r.Job.Strict() || r.Job.Waits.Ranks.Load() > mostRings {
		return
	}
	payload := ringPayload
	if r.Pace().Crowded() {
		payload = crowdedRingPayload
	}
	at := r.AllocRaw(shm.SizeOf[eagerRing](1) + payload)
	ep.eagerRing = shm.At[eagerRing](ep.segment, at)
	*ep.eagerRing = eagerRing{}
	ep.eagerRing.lines = int64(payload / lineSize)
	r.Job.EagerRing(r.ID).Store(int64(at))
}

func (ep *Endpoint) ringOf(id job.ID) *eagerRing {
	at := ep.Rank.Job.EagerRing(id).Load()
	if at == 0 {
		return nil
	}
	return shm.At[eagerRing](ep.segment, shm.Offset(at))
}

const cursorMask = 1<<cursorBits - 1

func cellOf(position int64) uint64 { return uint64(position) >> cursorBits % ringLength }

func linesFor(size int) int64 {
	if size <= len(eagerMessage{}.payload) {
		return 0
	}
	return int64(size+lineSize-1) / lineSize
}

// reserve gives the position that follows a new message, or 0 if there is no room.
func (r *eagerRing) reserve(lines int64) int64 {
	for lines <= r.lines/4 {
		last := r.reserved.Load()
		cursor := last + lines
		if left := -last & (r.lines - 1); left < lines { // a payload does not wrap
			cursor += left
		}
		next := last&^cursorMask + 1<<cursorBits | cursor&cursorMask
		if !r.fits(next, r.knownTaken.Load()) {
			taken := r.taken.Load()
			if r.closed.Load() != 0 || !r.fits(next, taken) {
				break
			}
			r.knownTaken.Publish(taken)
		}
		if r.reserved.CompareAndSwap(last, next) {
			return next
		}
	}
	return 0
}

func (r *eagerRing) fits(position, taken int64) bool {
	return position>>cursorBits-taken>>cursorBits <= ringLength && (position-taken)&cursorMask <= r.lines
}

func (r *eagerRing) payloadOf(m *eagerMessage, position int64) []byte {
	lines := linesFor(int(m.size))
	if lines == 0 {
		return m.payload[:m.size]
	}
	start := int64(unsafe.Sizeof(*r)) + (position-lines)&(r.lines-1)*lineSize
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(r), start)), m.size)
}

// A knownRing spares a sender the way through its receiver's record.
type knownRing struct {
	id       job.ID
	ring     *eagerRing
	sleepers *shm.Word
}

// sendEager reports whether the ring has taken the message that q describes.
func (ep *Endpoint) sendEager(q *Request, size int) bool {
	to := &ep.recentRings[uint(q.peer)%uint(len(ep.recentRings))]
	if to.id != q.peerID || to.ring == nil {
		*to = knownRing{q.peerID, ep.ringOf(q.peerID), ep.Rank.Job.Sleepers(q.peerID)}
	}
	ring := to.ring
	if ring == nil || q.tag > math.MaxInt32 {
		return false
	}
	signature := q.buffer.Type.Signature(size)
	if signature.IsMixed() {
		return false
	}
	if q.position = ring.reserve(linesFor(size)); q.position == 0 {
		return false
	}
	m := &ring.messages[cellOf(q.position)]
	m.size = int32(size)
	q.buffer.Pack(ring.payloadOf(m, q.position))
	m.key, m.sender, m.site, m.tag, m.datatype = q.key, ep.Rank.ID, q.site, int32(q.tag), uint64(signature)
	if m.position.Store(q.position); to.sleepers.Load() != 0 {
		ep.Rank.Job.Wake(q.peerID)
	}
	return true
}

// oldest is nil until that message has been written.
func (r *eagerRing) oldest() *eagerMessage {
	next := r.taken.Load() + 1<<cursorBits
	if m := &r.messages[cellOf(next)]; m.position.Load()>>cursorBits == next>>cursorBits {
		return m
	}
	return nil
}

// drainRing stops once the wait that it serves is over, since the receives of later messages may soon be posted.
func (ep *Endpoint) drainRing() {
	for m := ep.eagerRing.oldest(); m != nil; m = ep.eagerRing.oldest() {
		if ep.inbox.Load() != 0 {
			ep.drainInbox()
		} else if q := ep.takeEager(m); q != nil && q.awaited {
			if ep.sleepers.Load() != 0 { // that wait may be another
				ep.Rank.Job.Wake(ep.Rank.ID)
			}
			return
		}
	}
}

// takeEagerBefore may have to wait for one that another sender is still writing.
func (ep *Endpoint) takeEagerBefore(e *envelope) {
	for ring := ep.eagerRing; ring != nil && ring.taken.Load() < e.after; {
		ep.Rank.Spin(func() bool { return ring.oldest() != nil })
		ep.takeEager(ring.oldest())
	}
}

// takeEager gives the receive that it has filled straight from the ring, if any. Anything unusual gets an envelope.
func (ep *Endpoint) takeEager(m *eagerMessage) *Request {
	ring, position, size := ep.eagerRing, m.position.Load(), int(m.size)
	payload, claim := ring.payloadOf(m, position), &ring.claims[cellOf(position)]
	signature := datatype.ByCode(datatype.Code(m.datatype)).Signature(size)
	if q := ep.receiveFor(m.key, int(m.tag)); q != nil && size <= q.buffer.Size() && signature == q.buffer.Type.Signature(size) && !ep.Rank.Watched() {
		if claim.Swap(position) == position {
			q = nil
		} else {
			ep.withdraw(q)
			q.buffer.Unpack(payload)
			q.Complete(Status{Source: m.key.source(), Tag: int(m.tag), Bytes: size}, nil)
		}
		ring.taken.Publish(position)
		return q
	}
	at := ep.Rank.Lend(envelopeSize(size, false))
	e := shm.At[envelope](ep.segment, at)
	*e = envelope{key: m.key, tag: int(m.tag), size: size, site: m.site, source: job.Place{Owner: m.sender}, signature: signature}
	e.claim.Store(eagerStamp(ep.Rank.ID, position))
	copy(e.payload(), payload)
	ep.listKept(at, e)
	cancelled := claim.Swap(position) == position
	if ring.taken.Store(position); cancelled {
		ep.recycle(at, e)
	} else {
		ep.arrive(at, e)
	}
	return nil
}

func eagerStamp(receiver job.ID, position int64) int64 { return stampOf(^receiver, uint64(position)) }

// listKept closes the ring while as many more as it holds can still be listed.
func (ep *Endpoint) listKept(at shm.Offset, e *envelope) {
	if ep.keptEager++; len(ep.vacantKept) == 0 {
		ep.vacantKept = append(ep.vacantKept, int16(ep.keptEager))
	}
	last := len(ep.vacantKept) - 1
	e.kept, ep.vacantKept = ep.vacantKept[last], ep.vacantKept[:last]
	if ep.eagerRing.kept[e.kept-1].Store(int64(at)); ep.keptEager >= ringLength {
		ep.eagerRing.closed.Store(1)
	}
}

func (ep *Endpoint) unlistKept(e *envelope) {
	ep.vacantKept = append(ep.vacantKept, e.kept)
	if ep.keptEager--; ep.keptEager == ringLength-1 {
		ep.eagerRing.closed.Store(0)
	}
}

// cancelEager reports whether the message will never be received.
func (ep *Endpoint) cancelEager(q *Request) bool {
	ring := ep.ringOf(q.peerID)
	claim := &ring.claims[cellOf(q.position)]
	if seen := claim.Load(); seen < q.position && claim.CompareAndSwap(seen, q.position) {
		return true
	}
	for i := range ring.kept {
		if at := ring.kept[i].Load(); at != 0 && ep.unclaim(shm.Offset(at), eagerStamp(q.peerID, q.position)) {
			return true
		}
	}
	return false
}
