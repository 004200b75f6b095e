package comm

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

// However its work is divided, a reduction folds each element in rank order.

// A plan says who folds. The last member to arrive chooses, or each of a few alike.
type plan uint8

const (
	foldedByLast    plan = iota
	foldedByReaders      // each folds what it needs, straight into its buffer
	foldedInSlices       // which the members claim as they come to read
	notFolded            // the sizes differ
)

// Work is cut at multiples of 480 bytes, and so of every element's size.
const (
	pieceSize = 16 * 480       // stays in the first cache
	sliceSize = 2 * pieceSize  // is worth handing to another core
	roundSize = 32 * pieceSize // stays in the second cache
)

func (x *exchange) scatters() bool { return x.Kind == ReduceScatter || x.Kind == ReduceScatterBlock }

// compareData reports whether some members' data is of one size. It notes a member whose size differs, or else one whose type does.
func (x *exchange) compareData(a *participant, first, end int) bool {
	for member := first + 1; member < end; member++ {
		if a.slots[member].blockSize != a.slots[first].blockSize {
			x.odd, x.plan = member, notFolded
			return false
		}
		if !a.slots[member].signature.Matches(a.slots[first].signature) {
			x.odd = member
		}
	}
	return true
}

// fold does or plans the reduction of a group.
func (x *exchange) fold(a *participant, first, end int) {
	if first == end || !x.compareData(a, first, end) || a.slots[first].size == 0 || x.elements() == nil {
		return
	}
	switch size := a.slots[first].size; {
	case x.Op.IsUser():
		a.comm.ep.Rank.Outside(func() { x.scan(a, first, end, 0, size) })
	case !a.needsFinish && (size < 2*sliceSize || x.odd != 0):
		x.plan = foldedByReaders
	case a.comm.IsInter() || x.odd != 0:
		x.scan(a, first, end, 0, size)
	case end <= 2 || x.scatters() && x.round == nil || x.Kind == Reduce && size < 2*sliceSize:
		x.plan = foldedByReaders
	case size >= 2*sliceSize:
		x.plan = foldedInSlices
	default:
		x.scan(a, first, end, 0, size)
	}
}

// scan leaves in some bytes of each member's slot the reduction of all from the first to it. The last slot
// is then the result of every other reduction.
func (x *exchange) scan(a *participant, first, end, from, to int) {
	for member := first + 1; member < end; member++ {
		x.Op.Fold(a.data(member - 1)[from:to], a.data(member)[from:to], x.elements())
	}
}

func (x *exchange) followPlan(a *participant) {
	if a.needsFinish {
		x.plan, x.odd = a.record.plan, int(a.record.result)
	} else {
		x.fold(a, 0, len(a.slots))
	}
	if x.plan == foldedInSlices {
		x.foldSlices(a)
	} else if x.plan == notFolded && x.round != nil {
		x.round.abandoned = true
	}
}

// foldSlices takes a share of the work. A member that is busy elsewhere holds nobody up.
func (x *exchange) foldSlices(a *participant) {
	size := a.slots[0].size
	for {
		from := int(a.record.claimed.Add(sliceSize)) - sliceSize
		if from >= size {
			break
		}
		to := min(from+sliceSize, size)
		for member := range a.slots {
			a.awaitData(member, to)
		}
		x.scan(a, 0, len(a.slots), from, to)
		a.record.folded.Add(sliceSize)
	}
	if x.role.Receives != NoPart {
		a.comm.ep.Rank.Spin(func() bool { return int(a.record.folded.Load()) >= size })
	}
}

// foldInto reduces the slots up to the last one's, between two offsets in them, into dst from its packed position skip on.
func (x *exchange) foldInto(dst datatype.Buffer, skip int, a *participant, last, from, to int) {
	ep := a.comm.ep
	direct, contiguous := dst.Contiguous()
	if needed := 2 * min(to-from, pieceSize); len(ep.scratch) < needed {
		ep.scratch = make([]byte, needed)
	}
	for ; from < to; from, skip = from+pieceSize, skip+pieceSize {
		size := min(to-from, pieceSize)
		sofar := x.operand(a, 0, from, size)
		for member := 1; member <= last; member++ {
			out := ep.scratch[member%2*size:][:size]
			if contiguous && member == last {
				out = direct[skip:][:size]
			}
			x.Op.Combine(out, sofar, x.operand(a, member, from, size), x.elements())
			sofar = out
		}
		if !contiguous || last == 0 {
			dst.UnpackAt(sofar, skip)
		}
	}
}

func (x *exchange) operand(a *participant, member, from, size int) []byte {
	if !x.keepsOwn || member != a.comm.index {
		a.awaitData(member, from+size)
		return a.data(member)[from:][:size]
	}
	own, _ := x.Send.First.Contiguous()
	if x.round != nil {
		from += x.round.from
	}
	return own[from:][:size]
}

// A round is one of the collectives that a large blocking reduction is made of, so that it needs little memory.
type round struct {
	from, size int  // in the packed data
	abandoned  bool // the members disagree
}

// roundSize is 0 for a collective that is done at once. All members that agree on its size answer alike.
func (x *exchange) roundSize(c *Comm) int {
	j, size := c.ep.Rank.Job, roundSize
	if x.Kind == Reduce || x.scatters() { // in each round of which most members have nothing to read
		size *= 16
	}
	if x.Send.First.Size() <= size || c.IsInter() || x.Op.IsUser() || j.Strict() || x.Kind == Reduce && len(j.Config.Allow) > 0 {
		return 0
	}
	return size
}

func (x *exchange) doInRounds(c *Comm, size int) (err error) {
	r, total := new(round), x.Send.First.Size()
	for x.round = r; r.from < total && !r.abandoned && err == nil; r.from += size {
		r.size = min(size, total-r.from)
		err = c.ep.await(x.begin(c, true))
	}
	return err
}
