package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// collectiveRecord is one collective call of all the members. A slot for each follows it.
type collectiveRecord struct {
	arrived shm.Word
	first   shm.Word // index of the first to arrive, plus 1
	done    shm.Word // the last to arrive, plus 1
	left    shm.Word
	otherOp shm.Word // a member whose operation is not the first one's, plus 1
	watched shm.Word // some member waits for the root, or for the first, and not for all
	result  int64
	plan    plan
	awaited bool         // not only the root waits for all; otherwise the rest may be asleep in later collectives
	lent    bool         // some slot's data must be returned
	sparse  bool         // in a directed run, any arrival may let some member leave
	sent    search.Token // in a directed run, after every member that has brought data

	// Most collectives leave this cache line alone.
	claimed, folded shm.Word // bytes of a reduction
	absent          shm.Word // every member before this index has arrived
	sync            job.SyncVar
	stray           shm.Word // a member that came for something else than the others' finalize, plus 1
	tentative       shm.Word // members that will join only if all do
}

// A slot is what one member has contributed.
type slot struct {
	site      shm.Word // a job.Site, stored last
	purpose   purpose
	data      shm.Offset
	size      int
	blockSize int // of each block, or varyingBlocks; if it sends none, of the one that it expects
	signature datatype.Signature
	inline    [16]byte
}

// purpose is what all members must agree on.
type purpose struct {
	name uint16 // a hash; the lowest bit marks a nonblocking call
	op   uint16
	root int32 // an index of the members, or noRoot
}

const noRoot = -1

func nameHash(name string, blocking bool) uint16 {
	hash := uint16(0)
	for i := range len(name) {
		hash = hash*131 + uint16(name[i])
	}
	if blocking {
		return hash << 1
	}
	return hash<<1 | 1
}

// An algorithm is the part of a collective that differs from one kind to the next.
type algorithm interface {
	// finish runs once, in the last member to arrive.
	finish(a *participant)
	// read runs in each member before it leaves.
	read(a *participant) error
}

// A participant is one member's part in one collective.
type participant struct {
	comm      *Comm
	page      *page
	at        shm.Offset
	record    *collectiveRecord
	slots     []slot
	algorithm algorithm
	request   Request
	internal  Internal // room for the algorithm, of one kind or the other
	exchange  exchange
	// until is the member whose arrival lets this one leave, or everybody.
	until int
	earlyExit
	// Where no data flows, neither does order.
	sendsNothing, receivesNothing bool
	number                        uint32 // among the communicator's collectives
	needsFinish, lenient          bool

	few      bool
	unseen   uint8 // a bit for each of a few members
	lastSeen int   // plus 1, if the member has waited for it
}

const everybody = -1

func (ep *Endpoint) newParticipant() *participant {
	last := len(ep.spareParticipants) - 1
	if last < 0 {
		return new(participant)
	}
	a := ep.spareParticipants[last]
	ep.spareParticipants = ep.spareParticipants[:last]
	return a
}

// join is told whether other members may be at the fast barrier for the same call.
func (a *participant) join(c *Comm, mayBeFast bool) {
	ep := c.ep
	strict := ep.Rank.Job.Strict()
	if strict {
		c.takeTurn()
	}
	if c.collectives++; mayBeFast {
		c.skipFastBarrier()
	}
	at := c.nextCollective()
	c.page.used++
	c.page.users++
	c.users++
	a.comm, a.at, a.record, a.until = c, at, shm.At[collectiveRecord](ep.segment, at), everybody
	a.page, a.slots, a.few = c.page, c.slotsOf(at), c.isFew()
	if a.lenient = ep.Rank.Lenient(); !a.few {
		a.own().site.Load() // a read that faults maps the next pages too, and a write does not
	}
	a.request.ep, a.request.kind, a.request.site, a.request.participant = ep, kindCollective, ep.Rank.Site(), a
	if a.number = c.collectives; strict {
		c.remember(a.request.site)
	}
}

// await waits for a blocking collective, whose state the next one can then use.
func (ep *Endpoint) await(q *Request) error {
	a := q.participant
	if a.mayLeaveEarly && !q.done {
		a.waitOrLeaveEarly()
	}
	q.Await()
	var err error
	if q.err != nil || q.mismatch != nil || q.stuckOn != "" || !ep.Rank.Unobserved() {
		_, err = q.Finish()
	}
	ep.reuseParticipant(a)
	return err
}

func (ep *Endpoint) reuseParticipant(a *participant) {
	if len(ep.spareParticipants) < mostSpareRequests {
		*a = participant{}
		ep.spareParticipants = append(ep.spareParticipants, a)
	}
}

func (a *participant) own() *slot { return &a.slots[a.comm.index] }

// arrive publishes the member's slot.
func (a *participant) arrive(p purpose) *Request {
	c, own := a.comm, a.own()
	own.purpose = p
	if released := c.ep.Rank.On.Released; released.Heard() && !a.sendsNothing {
		released(&a.record.sync)
	}
	if r := c.ep.Rank; r.Directed() {
		if r.Progress(uint64(p.root)); !a.sendsNothing {
			a.record.sent = r.Merge(a.record.sent, r.Mark())
		}
	}
	own.site.Store(int64(a.request.site))
	if a.exchange.streams {
		c.wakeOthers()
		a.exchange.pack(a)
	}
	if a.attend(); a.exchange.keepsOwn {
		a.exchange.copyOwn(c)
	}
	if a.mayLeave() {
		c.ep.Rank.CheckMail()
		a.leave()
	} else {
		c.ep.collectives = append(c.ep.collectives, &a.request)
	}
	return &a.request
}

func (a *participant) side(index int, detail string) finding.Side {
	return a.comm.ep.Rank.Job.Side(a.comm.members[index], job.Site(a.slots[index].site.Load()), detail)
}

func (a *participant) mayLeave() bool {
	if a.until == everybody {
		return a.isComplete() || a.stuck.expired(a.comm.ep.Rank.Job)
	}
	return !a.isAbsent(a.until)
}

func (ep *Endpoint) advanceCollectives() {
	// Leaving may run the user's operation, which may come back here, so the list is kept whole.
	for i := 0; i < len(ep.collectives); {
		if a := ep.collectives[i].participant; a.mayLeave() {
			ep.collectives = append(ep.collectives[:i], ep.collectives[i+1:]...)
			a.leave()
		} else {
			i++
		}
	}
}

func (a *participant) leave() {
	if a.stuck != 0 {
		a.noteEarlyExit()
	} else if a.isRooted && a.until == everybody && !a.comm.ep.Rank.Job.Strict() {
		a.noteFullAttendance()
	}
	c, err := a.comm, a.algorithm.read(a)
	if matched := c.ep.Rank.On.Matched; matched.Heard() && !a.receivesNothing {
		matched(job.Match{Request: &a.request.attached, Sync: &a.record.sync})
	}
	if c.ep.Rank.Job.Config.Seeded {
		if a.request.evidence = a.record.sent; !a.receivesNothing && !a.sparse {
			a.request.after = a.record.sent
		}
	}
	if awaited := c.ep.Rank.On.Awaited; awaited.Heard() {
		if a.until != everybody {
			awaited(c.members[a.until])
		} else if last := a.lastToArrive(); last >= 0 {
			awaited(c.members[last])
		}
	}
	a.returnData()
	c.releasePage(a.page)
	c.Free()
	a.request.Complete(EmptyStatus, err)
}
