package ccl

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A round is one collective. A part for each member follows it.
type round struct {
	next                 shm.Offset
	number               int // negative for a split, which is not in the streams' order
	first, arrived, left int
	complete             shm.Word
}

type attendance struct {
	*Operation
	at    shm.Offset
	round *round
	parts []part
}

func (m *Member) roundBytes() int { return shm.SizeOf[round](1) + shm.SizeOf[part](m.Size()) }

// roundLink is the offset that leads to a round, or the zero at the end of the list.
func (m *Member) roundLink(number int) *shm.Offset {
	link := &m.clique.rounds
	for *link != 0 && shm.At[round](m.segment, *link).number != number {
		link = &shm.At[round](m.segment, *link).next
	}
	return link
}

func (m *Member) nextRound(kind Kind) int {
	if kind == split {
		m.splits++
		return -m.splits
	}
	m.rounds++
	return m.rounds
}

func (o *Operation) arrive() attendance {
	m := o.Member
	number := m.nextRound(o.Kind)
	m.clique.lock.Lock()
	link := m.roundLink(number)
	if *link == 0 {
		*link = m.rank.Alloc(m.roundBytes())
		shm.At[round](m.segment, *link).number = number
	}
	a := attendance{o, *link, shm.At[round](m.segment, *link), shm.Slice[part](m.segment, *link+shm.Offset(shm.SizeOf[round](1)), m.Size())}
	m.clique.lock.Unlock()

	o.deposit(&a.parts[m.Number])
	m.clique.lock.Lock()
	if a.round.arrived++; a.round.arrived == 1 {
		a.round.first = m.Number
	}
	isLast := a.round.arrived == m.Size()
	m.clique.lock.Unlock()

	o.compare(a.round.first, &a.parts[a.round.first])
	if isLast {
		a.close()
	}
	return a
}

// close leaves a reduction's result in the last part.
func (a attendance) close() {
	m := a.Member
	for i := range a.parts { // a member that differs may not have said so yet
		a.compare(i, &a.parts[i])
	}
	if kinds[a.Kind].reduces {
		divide, result := elements[a.Element].divide, m.data(&a.parts[m.Size()-1])
		for i := range a.parts {
			if a.Operator == average && a.Element.isFloat() { // first, so that the sum stays in range
				divide(m.data(&a.parts[i]), m.Size())
			}
			if i > 0 {
				a.Operator.fold(m.data(&a.parts[i-1]), m.data(&a.parts[i]), a.Element)
			}
		}
		if a.Operator == average && !a.Element.isFloat() {
			divide(result, m.Size())
		}
	}
	a.round.complete.Store(1)
	m.wakeAll()
}

func (a attendance) Done() bool { return a.round.complete.Load() != 0 }

func (a attendance) Describe() job.Reason {
	for i := range a.parts {
		if a.parts[i].site == 0 {
			return job.Reason{Detail: fmt.Sprintf("%v, for rank %d", a.Signature, i), Peer: a.Member.seats[i].owner}
		}
	}
	return job.Reason{}
}

func (a attendance) finish() {
	m, k := a.Member, kinds[a.Kind]
	for i := range a.parts {
		m.rank.On.Acquired.Announce(&a.parts[i].sync)
	}
	first, last := 0, m.Size()-1
	if k.reduces {
		first = last
	} else if k.sends >= oneAtRoot {
		first, last = a.Peer, a.Peer
	}
	for to, i := a.open(), first; len(to) > 0 && i <= last; i++ {
		block := m.data(&a.parts[i])
		if k.sends == each || k.sends == eachAtRoot {
			block = block[m.Number*a.bytes():][:a.bytes()]
		}
		to = to[copy(to, block):]
		a.collected(i, len(block))
	}
	a.leave()
}

func (a attendance) leave() {
	m := a.Member
	m.clique.lock.Lock()
	a.round.left++
	isLast := a.round.left == m.Size()
	if isLast {
		*m.roundLink(a.round.number) = a.round.next
	}
	m.clique.lock.Unlock()
	if isLast {
		for i := range a.parts {
			m.discard(&a.parts[i])
		}
		m.segment.Free(a.at, m.roundBytes())
	}
}

// Split begins to divide the communicator. Once the operation is finished, join gives the new member, or nil for a negative colour.
func (m *Member) Split(colour, key int) (p Pending, join func() (*Member, error)) {
	type wish struct {
		colour, key, member int
		id                  ID
	}
	r := m.rank
	own, all := &wish{colour, key, m.Number, NewID(r)}, make([]wish, m.Size())
	o := &Operation{
		Signature: Signature{Kind: split, Count: int(unsafe.Sizeof(*own))}, Member: m,
		From: unsafe.Pointer(own), To: unsafe.Pointer(&all[0]), Name: r.CallName(), PC: r.CallPC(), Site: r.Site(),
	}
	return o.Begin(), func() (*Member, error) {
		if colour < 0 {
			return nil, nil
		}
		all = slices.DeleteFunc(all, func(w wish) bool { return w.colour != colour })
		slices.SortStableFunc(all, func(a, b wish) int { return cmp.Compare(a.key, b.key) })
		return Join(r, all[0].id, slices.Index(all, *own), len(all))
	}
}
