package comm

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

// elements is the datatype that the member reduces.
func (x *exchange) elements() *datatype.Type {
	if x.role.Sends != NoPart {
		return x.Send.First.Type
	}
	return x.Recv.First.Type
}

func (x *exchange) checkReduction() error {
	if x.role == (Role{NoPart, NoPart}) || x.elements() == nil {
		return nil
	}
	return x.Op.CheckReduction(x.elements())
}

// shares gives the elements in the whole result, and those before this rank's part of it.
func (x *exchange) shares(c *Comm) (total, before int) {
	switch own := x.Recv.First.Count; x.Kind {
	case ReduceScatterBlock:
		return own * len(c.local), own * c.rank
	case ReduceScatter:
		for rank, count := range x.Counts {
			if total += count; rank < c.rank {
				before = total
			}
		}
		return total, before
	default:
		return own, 0
	}
}

// rootFolds is true where the last to arrive may have passed no operation.
func (x *exchange) rootFolds(c *Comm) bool { return x.Kind == Reduce && c.IsInter() }

// fold leaves in each member's slot the reduction of all from the first to it, in rank order. That is
// a scan, and its last slot is the result of every other reduction. It stops at a member whose data is
// of another size, and notes that member, or else one whose type differs.
func (x *exchange) fold(a *participant, first, end int) {
	work := func() {
		for member := first + 1; member < end; member++ {
			if a.slots[member].size != a.slots[first].size {
				a.record.result = int64(member)
				return
			}
			if !a.slots[member].signature.Matches(a.slots[first].signature) {
				a.record.result = int64(member)
			}
		}
		for member := first + 1; member < end && a.slots[first].size > 0 && x.elements() != nil; member++ {
			x.Op.Fold(a.data(member-1), a.data(member), x.elements())
		}
	}
	if x.Op.IsUser() {
		a.comm.ep.Rank.Outside(work)
	} else {
		work()
	}
}

func (x *exchange) readReduction(a *participant) error {
	c, dst := a.comm, x.Recv.First
	member := c.peersAt + len(c.peers) - 1
	if x.rootFolds(c) {
		x.fold(a, c.peersAt, member+1)
	}
	total, before := x.shares(c)
	expected := datatype.Buffer{Count: total, Type: dst.Type}
	odd := int(a.record.result)
	if odd < c.peersAt || odd > member {
		odd = c.peersAt
	}
	for _, other := range [...]int{c.peersAt, odd} {
		if size := a.slots[other].size; size != expected.Size() && (x.Kind != Exscan || c.rank > 0) {
			return a.sizeMismatch(other, size, expected.Size())
		}
	}
	if x.Kind == Exscan && c.rank == 0 || dst.Size() == 0 {
		return nil
	}
	switch x.Kind {
	case Scan:
		member = c.index
	case Exscan:
		member = c.index - 1
	}
	for _, other := range [...]int{c.peersAt, member, odd} {
		if sent := a.slots[other].signature; !sent.Matches(expected.Signature()) {
			a.typeMismatch(other, sent, expected.Signature())
		}
	}
	dst.Unpack(a.data(member)[before*dst.Type.Size():][:dst.Size()])
	return nil
}
