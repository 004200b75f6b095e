package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// An eagerRing is a ring buffer of short messages beside a rank's inbox. C fills it, and empties it while nothing
// else could match, as internal/face/mpi/c/hot_messages.h does. A sender that finds it full uses the inbox.
//
// Two rules keep each sender's order. An envelope says how many of the ring's messages go before it. Any other
// is taken only if the inbox is still empty once it has been seen.
type eagerRing struct { //c:mpi
	reserved   shm.Word  `c:"uint64_t"`
	KnownTaken uint64    // spares senders the receiver's cache line
	_          [112]byte // a gap between what senders and the receiver write
	taken      shm.Word  `c:"uint64_t"`
	_          [120]byte
	messages   [31]eagerMessage
}

// An eagerMessage is a standard send of a predefined type. Its first bytes of data share the header's cache line.
type eagerMessage struct { //c:mpi
	number   shm.Word `c:"uint64_t"` // counts from 1, and is stored last
	key      matchKey
	sender   job.ID
	site     job.Site
	tag      int32
	size     uint16
	datatype uint16
	payload  [216]byte
}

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

// OpenEagerRing gives the rank's own, for C.
func (ep *Endpoint) OpenEagerRing() unsafe.Pointer {
	if ep.eagerRing == nil {
		ep.eagerRing = job.Behind[eagerRing](ep.Rank, ep.Rank.Job.EagerRing(ep.Rank.ID))
	}
	return unsafe.Pointer(ep.eagerRing)
}

// Idle gives a flag that holds only while no request is open, no receive posted and no message kept.
// Once cleared, it is set again only by this call.
func (ep *Endpoint) Idle() *bool {
	ep.idle = ep.open.first == nil && ep.lone == nil && len(ep.posted) == 0 && len(ep.unexpected) == 0
	return &ep.idle
}

func (ep *Endpoint) ringOf(id job.ID) *eagerRing {
	at := ep.Rank.Job.EagerRing(id).Load()
	if at == 0 {
		return nil
	}
	return shm.At[eagerRing](ep.segment, shm.Offset(at))
}

func (m *eagerRing) oldest() *eagerMessage { return &m.messages[m.taken.Load()%int64(len(m.messages))] }

func (m *eagerRing) hasMessage() bool { return m.oldest().number.Load() == m.taken.Load()+1 }

func (ep *Endpoint) drainRing() {
	for ep.eagerRing.hasMessage() {
		if ep.inbox.Load() != 0 {
			ep.drainInbox()
		} else {
			ep.takeEager()
		}
	}
}

// takeEagerBefore may have to wait for one that another sender is still writing.
func (ep *Endpoint) takeEagerBefore(e *envelope) {
	for ep.eagerRing != nil && ep.eagerRing.taken.Load() < e.after {
		ep.Rank.Spin(ep.eagerRing.hasMessage)
		ep.takeEager()
	}
}

// takeEager puts the oldest in an envelope, and has that arrive.
func (ep *Endpoint) takeEager() {
	l := ep.eagerRing.oldest()
	size := int(l.size)
	at := ep.newEnvelope(envelopeSize(size, false))
	e := shm.At[envelope](ep.segment, at)
	*e = envelope{
		key: l.key, tag: int(l.tag), size: size, site: l.site, source: job.Place{Owner: l.sender},
		signature: datatype.ByCode(datatype.Code(l.datatype)).Signature(size),
	}
	e.claim.Store(ep.newStamp())
	copy(e.payload(), l.payload[:])
	ep.eagerRing.taken.Add(1)
	ep.arrive(at, e)
}
