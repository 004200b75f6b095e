// Package ccl is the engine of NCCL and RCCL: communicators that are found by a unique id, and operations that
// start together and end together. A member is a GPU, so one rank may be several members, which package comm rules out.
// Everything here runs between job.Rank's Enter and Leave.
package ccl

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// An ID names a communicator that is yet to be joined. Programs pass it round as bytes.
type ID struct {
	at   shm.Offset
	seal uint64 // tells an id from other bytes
}

func sealOf(at shm.Offset) uint64 { return ^uint64(at) * 0x9e3779b97f4a7c15 }

// A clique is what the members share.
type clique struct {
	lock         shm.Mutex
	size, joined int
	founder      int        // the first to join
	seats        shm.Offset // one for each member
	rounds       shm.Offset // the collectives that are under way
}

type seat struct {
	owner job.ID
	site  job.Site
	inbox shm.Offset // the sends to this member, oldest first
}

// NewID makes an id.
func NewID(r *job.Rank) ID {
	at := r.Alloc(shm.SizeOf[clique](1))
	return ID{at, sealOf(at)}
}

// A Member is one GPU's part in a communicator.
type Member struct {
	Number int

	rank               *job.Rank
	segment            *shm.Segment
	clique             *clique
	seats              []seat
	rounds, splits     int         // begun so far
	expected, received map[int]int // receives begun and matched, by sender
}

// Join takes a seat, and does not wait for the others. The member is a condition that is done once all have come.
func Join(r *job.Rank, id ID, number, size int) (*Member, error) {
	const mostMembers = 1 << 20
	switch {
	case id.seal != sealOf(id.at):
		return nil, fault.New(fault.Arg, "%s is passed a unique id that was never made", r.CallName()).
			Advise("Get the id on one rank, and send all of its bytes to the others.")
	case number < 0 || number >= size || size > mostMembers:
		return nil, fault.New(fault.Rank, "%s is passed rank %d of %d", r.CallName(), number, size)
	}
	m := &Member{Number: number, rank: r, segment: r.Job.Segment, clique: shm.At[clique](r.Job.Segment, id.at)}
	m.expected, m.received = map[int]int{}, map[int]int{}
	site, q := r.Site(), m.clique
	q.lock.Lock()
	defer q.lock.Unlock()
	if q.size == 0 {
		q.size, q.founder, q.seats = size, number, r.Alloc(shm.SizeOf[seat](size))
	}
	m.seats = shm.Slice[seat](m.segment, q.seats, q.size)
	if first := m.seats[q.founder]; q.size != size {
		return nil, fault.New(fault.Arg, "ranks disagree on the size of a communicator: %d and %d", size, q.size).
			With(r.Job.Side(first.owner, first.site, fmt.Sprint("passes ", q.size)))
	}
	if taken := m.seats[number]; taken.owner != 0 {
		return nil, fault.New(fault.Rank, "rank %d of a communicator is taken twice", number).
			With(r.Job.Side(taken.owner, taken.site, "took it first")).Advise("Each member passes its own rank, and each communicator needs an id of its own.")
	}
	m.seats[number].owner, m.seats[number].site = r.ID, site
	if q.joined++; q.joined == size {
		m.wakeAll()
	}
	return m, nil
}

// Size is the number of members.
func (m *Member) Size() int { return len(m.seats) }

// Owners lists the rank behind each member, once all have joined.
func (m *Member) Owners() []job.ID {
	owners := make([]job.ID, len(m.seats))
	for i := range owners {
		owners[i] = m.seats[i].owner
	}
	return owners
}

// Done reports whether all have joined.
func (m *Member) Done() bool {
	m.clique.lock.Lock()
	defer m.clique.lock.Unlock()
	return m.clique.joined == m.Size()
}

// Describe names a member that has not joined.
func (m *Member) Describe() job.Reason {
	for i := range m.seats {
		if m.seats[i].owner == 0 {
			return job.Reason{Detail: fmt.Sprintf("for rank %d of %d to join with the same id", i, m.Size())}
		}
	}
	return job.Reason{}
}

func (m *Member) wake(member int) {
	switch owner := m.seats[member].owner; owner {
	case 0:
	case m.rank.ID:
		m.rank.Changed()
	default:
		m.rank.Job.Wake(owner)
	}
}

func (m *Member) wakeAll() {
	for i := range m.seats {
		m.wake(i)
	}
}
