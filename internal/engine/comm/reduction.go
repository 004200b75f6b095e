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

func (x *exchange) readReduction(a *participant) error {
	c, dst := a.comm, x.Recv.First
	member := c.peersAt + len(c.peers) - 1
	if x.rootFolds(c) {
		x.fold(a, c.peersAt, member+1)
	}
	total, before := x.shares(c)
	expected := datatype.Buffer{Count: total, Type: dst.Type}
	odd := x.odd
	if odd < c.peersAt || odd > member {
		odd = c.peersAt
	}
	for _, other := range [...]int{c.peersAt, odd} {
		if size := a.slots[other].blockSize; size != expected.Size() && (x.Kind != Exscan || c.rank > 0) {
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
	start := before * dst.Type.Size() // of dst in the slots
	if x.round != nil {
		start -= x.round.from
	}
	switch from, to := max(start, 0), min(start+dst.Size(), a.slots[member].size); {
	case from >= to:
	case x.plan == foldedByReaders:
		x.foldInto(dst, from-start, a, member, from, to)
	default:
		dst.UnpackAt(a.data(member)[from:to], from-start)
	}
	return nil
}
