// Package comm is communicators and what happens on them: messages, requests, collectives, and the
// making of new communicators. Everything here runs between job.Rank's Enter and Leave.
package comm

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
	"github.com/simrun-hpc/simrun/topology"
)

// Special ranks, tags and colours, numbered as in the standard ABI.
const ( //c:mpi
	AnySource = -1     // = MPI_ANY_SOURCE
	AnyTag    = -2     // = MPI_ANY_TAG
	ProcNull  = -3     // = MPI_PROC_NULL
	Root      = -4     // = MPI_ROOT
	Undefined = -32766 // = MPI_UNDEFINED
)

// MaxTag is the value of MPI_TAG_UB.
const MaxTag = 1<<31 - 1

// Each communicator owns several contexts, so that the engine's messages never match the user's.
const (
	laneUser = iota
	laneEngine
	lanePartitioned
	lanes
)

// record is the one table that all members of a communicator share. The members follow it.
type record struct {
	firstPage   shm.Word
	fastBarrier shm.Word
	released    shm.Word
	history     shm.Word // of a strict job's collectives
	made        job.Site
	context     int64
	size        int
	split       int // an intercommunicator's second group starts here; otherwise size
}

func recordSize(members int) int { return shm.SizeOf[record](1) + shm.SizeOf[job.ID](members) }

// A Comm is one rank's handle on a communicator.
type Comm struct {
	Name     string
	Topology topology.Topology // nil if it has none
	Buffer   SendBuffer
	// AnyThread leaves unchecked whether threads take turns at its collectives.
	AnyThread bool

	ep      *Endpoint
	at      shm.Offset
	record  *record
	context int64
	members Group // both groups of an intercommunicator
	local   Group
	peers   Group // what ranks in calls refer to: the remote group, or else the local one
	rank    int
	index   int // in members
	peersAt int // where peers begins in members

	older, newer *Comm // among the endpoint's

	page        *page // of its next collective, or its last
	collectives uint32
	users       int // the handle, and each collective in flight
	own         neighborhood
	hints       *info.Info
	turn        job.Turn
	channels    map[channel]int64
}

// newRecord makes the table of a communicator, which every member must adopt and then free.
func (ep *Endpoint) newRecord(first, second Group) shm.Offset {
	size := len(first) + len(second)
	at := ep.Rank.Alloc(recordSize(size))
	r := shm.At[record](ep.segment, at)
	r.context, r.size, r.split = ep.Rank.Job.Root(job.RootContexts).Add(lanes), size, len(first)
	if ep.world != nil {
		r.made = ep.Rank.Site()
	}
	members := ep.membersOf(at)
	copy(members[copy(members, first):], second)
	return at
}

func (ep *Endpoint) membersOf(at shm.Offset) Group {
	return shm.Slice[job.ID](ep.segment, at+shm.Offset(recordSize(0)), shm.At[record](ep.segment, at).size)
}

// adopt makes the handle of the member at index.
func (ep *Endpoint) adopt(at shm.Offset, index int) *Comm {
	c := &Comm{ep: ep}
	c.attach(at, index)
	return c
}

// adoptOwn is adopt for a rank that has to look for itself.
func (ep *Endpoint) adoptOwn(at shm.Offset) *Comm {
	return ep.adopt(at, slices.Index(ep.membersOf(at), ep.Rank.ID))
}

func (c *Comm) attach(at shm.Offset, index int) {
	c.at, c.record, c.members = at, shm.At[record](c.ep.segment, at), c.ep.membersOf(at)
	c.context, c.index, c.users = c.record.context, index, 1
	if c.older, c.ep.comms = c.ep.comms, c; c.older != nil {
		c.older.newer = c
	}
	first, second := c.members[:c.record.split], c.members[c.record.split:]
	switch {
	case len(second) == 0:
		c.local, c.peers, c.rank, c.peersAt = first, first, index, 0
	case index < len(first):
		c.local, c.peers, c.rank, c.peersAt = first, second, index, len(first)
	default:
		c.local, c.peers, c.rank, c.peersAt = second, first, index-len(first), 0
	}
}

// Free gives the communicator up. What is in flight on it still completes.
func (c *Comm) Free() {
	if c.users--; c.users <= 0 {
		c.release()
	}
}

func (c *Comm) release() {
	if c.page != nil {
		c.releasePage(c.page)
	}
	c.unlink()
	if size := len(c.members); c.record.released.Add(1) == int64(size) {
		if at := c.record.fastBarrier.Load(); at != 0 {
			c.ep.segment.Free(shm.Offset(at), fastBarrierSize(size))
		}
		if at := c.record.history.Load(); at != 0 {
			c.ep.segment.Free(shm.Offset(at), historySize(size))
		}
		c.ep.segment.Free(c.at, recordSize(size))
	}
}

func (c *Comm) unlink() {
	if c.older != nil {
		c.older.newer = c.newer
	}
	if c.newer != nil {
		c.newer.older = c.older
	} else if c.ep.comms == c {
		c.ep.comms = c.older
	}
	c.older, c.newer = nil, nil
}

// Context is a number that all members share, and that is never reused.
func (c *Comm) Context() int64 { return c.context }

// Endpoint is the rank that holds the handle.
func (c *Comm) Endpoint() *Endpoint { return c.ep }

// Rank is the caller's number in its own group.
func (c *Comm) Rank() int { return c.rank }

// Size is the size of the caller's own group.
func (c *Comm) Size() int { return len(c.local) }

// Peers is the number of ranks that calls can address: those of the remote group, if there is one.
func (c *Comm) Peers() int { return len(c.peers) }

// Peer names a rank that calls can address.
func (c *Comm) Peer(rank int) job.ID { return c.peers[rank] }

// PeerName words such a rank for a finding.
func (c *Comm) PeerName(rank int) string { return c.ep.Rank.Job.NameAs(c.peers[rank], rank) }

// RankOf is the inverse of Peer. It gives Undefined for a stranger.
func (c *Comm) RankOf(id job.ID) int {
	if guess := c.ep.Rank.Job.WorldRank(id); guess < len(c.peers) && c.peers[guess] == id {
		return guess
	}
	return c.peers.RankOf(id)
}

// IsInter reports whether c joins two groups.
func (c *Comm) IsInter() bool { return len(c.members) != len(c.local) }

// Ready reports whether c can be used, which one from StartDup cannot until its request is done.
func (c *Comm) Ready() bool { return c.record != nil }

// Group is the caller's own group.
func (c *Comm) Group() Group { return slices.Clone(c.local) }

// RemoteGroup is the other group of an intercommunicator.
func (c *Comm) RemoteGroup() (Group, error) {
	if err := c.RequireInter(); err != nil {
		return nil, err
	}
	return slices.Clone(c.peers), nil
}

// Compare says how alike two communicators are.
func (c *Comm) Compare(other *Comm) Likeness {
	switch {
	case c == other:
		return Identical
	case c.IsInter() != other.IsInter():
		return Unequal
	default:
		return max(Congruent, c.local.Compare(other.local), c.peers.Compare(other.peers))
	}
}

// String names the communicator in a finding.
func (c *Comm) String() string {
	if c.Name != "" {
		return c.Name
	}
	return fmt.Sprintf("a communicator of %d", len(c.members))
}

// RequireIntra refuses an intercommunicator.
func (c *Comm) RequireIntra() error {
	if c.IsInter() {
		return fault.New(fault.Comm, "this call does not take an intercommunicator")
	}
	return nil
}

// RequireInter refuses an intracommunicator.
func (c *Comm) RequireInter() error {
	if !c.IsInter() {
		return fault.New(fault.Comm, "this call needs an intercommunicator")
	}
	return nil
}

func (c *Comm) checkPeer(rank int, class fault.Class, role string) error {
	if rank < 0 || rank >= len(c.peers) {
		return c.noSuchPeer(rank, class, role)
	}
	return nil
}

func (c *Comm) noSuchPeer(rank int, class fault.Class, role string) error {
	return fault.New(class, "the %s is %d, but the ranks of %s are 0 to %d", role, rank, c, len(c.peers)-1)
}
