package comm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

const worldName = "MPI_COMM_WORLD"

// An Endpoint is one rank's end of all its communicators. A rank has just one.
type Endpoint struct {
	Rank   *job.Rank
	Buffer SendBuffer
	// IsFull, if set, reports that the rank may make no further communicator.
	IsFull func() bool

	segment             *shm.Segment
	inbox, sleepers     *shm.Word
	recentRings         [4]knownRing
	eagerRing           *eagerRing // nil until it has received a few messages
	world, self, parent *Comm
	comms               *Comm // the newest

	matcher
	awaiting          map[shm.Offset]*Request // sends that wait for their receive, by envelope
	collectives       []*Request              // collectives in flight
	open              requestList             // what the program has yet to wait for
	spareParticipants []*participant
	spare             *Request // the first of a list
	spares            int
	scratch, replaced []byte
	envelopes         int     // that have arrived
	keptEager         int     // envelopes that hold messages of the eager ring
	vacantKept        []int16 // entries of the ring's list of them, plus 1
	staged            int     // bytes of large sends that lie in the segment
	backlogLifts      int
	stamps            uint64
	ports             int
	largeTags         map[job.Site]int // the largest that each has sent with
	knowsTagBound     bool
	earlyExits        int               // rooted collectives that the rank will still leave early
	headStart         int               // how far it may still run ahead of the others
	waitedAt          siteSet           // rooted collectives at which it has seen all members arrive
	skipped           map[job.Site]bool // collective calls that other ranks were seen to skip
	counted           map[job.Site]bool // those at which it has taken a census
}

// NewEndpoint connects a rank that has just joined its job.
func NewEndpoint(r *job.Rank) *Endpoint {
	ep := &Endpoint{Rank: r, segment: r.Job.Segment, inbox: r.Job.Inbox(r.ID), sleepers: r.Job.Sleepers(r.ID)}
	r.AddAdvancer(ep)
	r.Witness = ep.testify
	ep.world = ep.adopt(ep.worldRecord(), r.Job.WorldRank(r.ID))
	ep.world.Name = worldName
	if at := r.World.Parent(); at != 0 {
		ep.parent = ep.adopt(at, shm.At[record](ep.segment, at).split+ep.world.rank)
		ep.parent.Name = "MPI_COMM_PARENT"
	}
	return ep
}

// worldRecord is made by whichever rank comes first.
func (ep *Endpoint) worldRecord() shm.Offset {
	world := ep.Rank.World
	if world.Shared().Load() == 0 {
		if at := ep.newRecord(groupOf(world), nil); !world.Shared().CompareAndSwap(0, int64(at)) {
			ep.segment.Free(at, recordSize(world.Size()))
		}
	}
	return shm.Offset(world.Shared().Load())
}

func groupOf(world job.World) Group {
	group := make(Group, world.Size())
	for rank := range group {
		group[rank] = world.ID(rank)
	}
	return group
}

// World holds the ranks that were started with this one. It must not be freed.
func (ep *Endpoint) World() *Comm { return ep.world }

// Self holds this rank alone. It must not be freed.
func (ep *Endpoint) Self() *Comm {
	if ep.self == nil {
		ep.self = ep.adopt(ep.newRecord(Group{ep.Rank.ID}, nil), 0)
		ep.self.Name = "MPI_COMM_SELF"
	}
	return ep.self
}

// Parent joins a spawned world to the ranks that spawned it. It is nil in any other, and once freed.
func (ep *Endpoint) Parent() *Comm {
	if ep.parent != nil && ep.parent.users == 0 {
		return nil
	}
	return ep.parent
}

// ProcessorName names the rank's pretend node. With one node it is host.
func (ep *Endpoint) ProcessorName(host string) string {
	if j := ep.Rank.Job; j.Config.Nodes > 1 {
		return fmt.Sprintf("%s-node%d", host, j.Node(ep.Rank.ID))
	}
	return host
}

// Advance takes in messages and completes collectives.
func (ep *Endpoint) Advance() {
	if ep.inbox.Load() != 0 {
		ep.drainInbox()
	}
	if ep.eagerRing != nil {
		ep.drainRing()
	}
	if len(ep.collectives) > 0 {
		ep.advanceCollectives()
	}
}

// Finalize waits for the rest of the world, so that no rank leaves while another needs its memory, and
// reports what the program has left undone. The face then sets the rank's state.
func (ep *Endpoint) Finalize() {
	if !ep.world.finalizeTogether() {
		return
	}
	ep.awaitFreedSends(ep.world.local)
	ep.Advance()
	ep.reportLeftovers()
	ep.Rank.EmptyPool()
}

// Leave is Finalize for a rank that waits for nobody at its end, as one that only had sessions.
func (ep *Endpoint) Leave() {
	ep.awaitFreedSends(nil)
	ep.Rank.EmptyPool()
}

// awaitFreedSends waits for the receives that need this rank's memory, but for those of ranks that have finalized with it.
func (ep *Endpoint) awaitFreedSends(finalized Group) {
	var freed []*Request
	for _, q := range ep.awaiting {
		if !q.listed {
			freed = append(freed, q)
		}
	}
	slices.SortFunc(freed, func(a, b *Request) int { return cmp.Compare(a.stamp, b.stamp) })
	for _, q := range freed {
		if !q.done && finalized.RankOf(q.peerID) == Undefined {
			ep.Rank.Wait(q)
		}
	}
}

// reportLeftovers takes the oldest of each site, so that one which is allowed hides no other.
func (ep *Endpoint) reportLeftovers() {
	seen := map[job.Site]bool{}
	report := func(site job.Site, build func() error) {
		if !seen[site] {
			seen[site] = true
			ep.Rank.SurvivableAt("leftover", site, build)
		}
	}
	for q := ep.open.first; q != nil; q = q.next {
		report(q.site, func() error { return ep.leftoverRequest(q) })
	}
	clear(seen)
	for _, m := range ep.unreceived() {
		report(m.envelope.site, func() error { return ep.leftoverMessage(m.envelope) })
	}
}
