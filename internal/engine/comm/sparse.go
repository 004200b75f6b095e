package comm

import "slices"

// A library may let a member leave a collective once those from which it gets data have come: its neighbours, the
// lower ranks of a scan, or those whose blocks are not empty. A directed run tries that too.

// sourcesOf gives the other members whose data this one gets.
func (x *exchange) sourcesOf(c *Comm) (sources []int) {
	var neighbours []int
	if x.Kind.has(neighbors) {
		neighbours, _ = c.neighbors().Neighbors(c.rank)
	}
	for i := range x.role.Receives {
		switch {
		case x.Recv.block(i).Size() == 0:
		case x.Kind.has(neighbors):
			sources = append(sources, neighbours[i])
		case x.Kind.has(fromRoot):
			sources = append(sources, x.root)
		case x.Kind.has(reduces):
			for peer := range c.peers {
				if peer < c.rank || x.Kind != Scan && x.Kind != Exscan {
					sources = append(sources, c.peersAt+peer)
				}
			}
		default:
			sources = append(sources, c.peersAt+i)
		}
	}
	slices.Sort(sources)
	return slices.DeleteFunc(slices.Compact(sources), func(member int) bool { return member == ProcNull || member == c.index })
}

func (x *exchange) planSparseExit(a *participant) {
	if x.role.Receives == NoPart || a.until != everybody {
		return
	}
	sources := x.sourcesOf(a.comm)
	if x.Kind.has(fromRoot) && x.Recv.First.Size() > 0 || len(sources) == len(a.slots)-1 || x.Kind.has(reduces) && a.comm.IsInter() {
		return
	}
	a.sparse, a.sources, a.record.sparse, a.request.excusable = true, sources, true, true
}

func (a *participant) leftWithout(member int) bool { return a.sparse && a.isAbsent(member) }

func (a *participant) excuseFromRest() func() {
	if slices.ContainsFunc(a.sources, a.isAbsent) {
		return nil
	}
	return func() {
		a.until = a.comm.index
		a.comm.ep.advanceCollectives()
	}
}

// readEarly is for a member that leaves before the last has folded the slots. It has a scan to do, or nothing.
func (x *exchange) readEarly(a *participant) error {
	dst, members := x.Recv.First, a.sources
	if x.Kind == Scan {
		members = append(slices.Clip(members), a.comm.index)
	}
	if dst.Size() == 0 || len(members) == 0 {
		return nil
	}
	var result []byte
	for _, member := range members {
		next := slices.Clone(a.data(member))
		if len(next) != dst.Size() {
			return a.sizeMismatch(member, len(next), dst.Size())
		}
		if fold := func() { x.Op.Fold(result, next, x.elements()) }; result != nil && x.Op.IsUser() {
			a.comm.ep.Rank.Outside(fold)
		} else if result != nil {
			fold()
		}
		result = next
	}
	dst.Unpack(result)
	return nil
}
