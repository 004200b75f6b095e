package comm

import (
	"slices"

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
}

const everybody = -1

func (c *Comm) wakeOthers() {
	for index, id := range c.members {
		if index != c.index {
			c.ep.Rank.Job.WakeSleepers(id)
		}
	}
}

// joinCollective is told whether other members may be at the fast barrier for the same call.
func (c *Comm) joinCollective(mayBeFast bool) *participant {
	if c.ep.Rank.Job.Strict() {
		c.takeTurn()
	}
	if c.collectives++; mayBeFast {
		c.skipFastBarrier()
	}
	ep, at := c.ep, c.nextCollective()
	c.page.used++
	c.page.users++
	c.users++
	a := ep.spareParticipant
	if ep.spareParticipant = nil; a == nil {
		a = new(participant)
	}
	a.comm, a.at, a.record, a.until = c, at, shm.At[collectiveRecord](ep.segment, at), everybody
	a.page, a.slots = c.page, c.slotsOf(at)
	a.request.ep, a.request.kind, a.request.site, a.request.participant = ep, kindCollective, ep.Rank.Site(), a
	if a.number = c.collectives; ep.Rank.Job.Strict() {
		c.remember(a.request.site)
	}
	return a
}

// await waits for a blocking collective, whose state the next one can then use.
func (ep *Endpoint) await(q *Request) error {
	a := q.participant
	if a.mayLeaveEarly && !q.done {
		a.waitOrLeaveEarly()
	}
	_, err := q.Wait()
	ep.reuseParticipant(a)
	return err
}

func (ep *Endpoint) reuseParticipant(a *participant) {
	*a = participant{}
	ep.spareParticipant = a
}

func (a *participant) own() *slot { return &a.slots[a.comm.index] }

// reserve gives the member room for its contribution.
func (a *participant) reserve(size int) []byte {
	s := a.own()
	if s.size = size; size > len(s.inline) {
		s.data = a.comm.ep.Rank.Lend(size)
	}
	return a.data(a.comm.index)
}

func (a *participant) data(index int) []byte {
	s := &a.slots[index]
	if s.data == 0 {
		return s.inline[:s.size]
	}
	return shm.Slice[byte](a.comm.ep.segment, s.data, s.size)
}

// arrive publishes the member's slot. The last to arrive finishes the work and wakes the rest.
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
	first := a.record.first.CompareAndSwap(0, int64(c.index)+1)
	if !first {
		if other := int(a.record.first.Load()) - 1; !a.excuseFromFinalize(other) {
			a.compare(other)
		}
	}
	last := a.record.arrived.Add(1) == int64(len(c.members))
	if last {
		a.algorithm.finish(a)
		a.record.done.Store(int64(c.index) + 1)
	}
	// Under a seed, members may be waiting for the root alone.
	if root := int(p.root) == c.index; last || a.record.sparse || root && c.ep.Rank.Job.Config.Seeded || (root || first) && a.record.watched.Load() != 0 {
		c.wakeOthers()
	}
	if a.mayLeave() {
		a.leave()
	} else {
		c.ep.collectives = append(c.ep.collectives, &a.request)
	}
	return &a.request
}

// compare ends the job if another member came for another call or root. No handler could mend that.
func (a *participant) compare(other int) {
	mine, theirs := a.own().purpose, a.slots[other].purpose
	switch {
	case mine.name != theirs.name, mine.root != theirs.root && mine.root != noRoot && theirs.root != noRoot:
		r, m := a.comm.ep.Rank, a.meeting()
		r.FailShortly(m, &a.request, func() *finding.Finding { return m.Mismatch(r.Job, Callers{r.ID: r.SiteWithCallers()}) })
	case mine.op != theirs.op && mine.op != 0 && theirs.op != 0:
		a.record.otherOp.Store(int64(a.comm.index) + 1)
	}
}

func (a *participant) side(index int, detail string) finding.Side {
	return a.comm.ep.Rank.Job.Side(a.comm.members[index], job.Site(a.slots[index].site.Load()), detail)
}

func (a *participant) isAbsent(member int) bool { return a.slots[member].site.Load() == 0 }

func (a *participant) mayLeave() bool {
	if a.until == everybody {
		return a.record.done.Load() != 0 || a.stuck.expired(a.comm.ep.Rank.Job)
	}
	return !a.isAbsent(a.until)
}

func (a *participant) firstAbsent() job.ID {
	index := int(a.record.absent.Load())
	for index < len(a.slots) && !a.isAbsent(index) {
		index++
	}
	a.record.absent.Store(int64(index))
	if index == len(a.slots) {
		return 0
	}
	return a.comm.members[index]
}

func (ep *Endpoint) advanceCollectives() {
	// Leaving may run the user's operation, which may come back here, so the list is kept whole.
	for i := 0; i < len(ep.collectives); {
		if a := ep.collectives[i].participant; a.mayLeave() {
			ep.collectives = slices.Delete(ep.collectives, i, i+1)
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
		} else if last := a.record.done.Load(); last != 0 {
			awaited(c.members[last-1])
		}
	}
	if a.record.left.Add(1) == int64(len(a.slots)) {
		c.ep.Rank.On.Destroyed.Announce(&a.record.sync)
		for i := range a.slots {
			if s := &a.slots[i]; s.data != 0 {
				c.ep.Rank.Job.Return(s.data, s.size)
			}
		}
	}
	c.releasePage(a.page)
	c.Free()
	a.request.Complete(EmptyStatus, err)
}
