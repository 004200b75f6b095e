package mpi

import (
	"cmp"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

type group struct {
	object
	comm.Group
	session *session // that it is derived from; nil in the world model
}

func (st *State) defineGroups() { st.groups.define(abi.MPI_GROUP_EMPTY, &group{}) }

func (st *State) newGroup(members comm.Group, from *session) *group {
	if len(members) == 0 {
		return st.groups.find(abi.MPI_GROUP_EMPTY)
	}
	return &group{Group: members, session: from}
}

// errorOwner is the group's session while that is open, or else nil.
func (g *group) errorOwner() *errorOwner {
	if g.session == nil || g.session.handle == 0 {
		return nil
	}
	return &g.session.errorOwner
}

// groupOf gives the group of a communicator, window or file, which real libraries share with its owner.
func (st *State) groupOf(members comm.Group, from *session) *group {
	g := st.newGroup(members, from)
	g.held = true
	return g
}

func mpiGroupFree(c *call, g *group) (*group, error) {
	if c.groups.checkFreeable(g); !g.isPredefined() { // constructors give MPI_GROUP_EMPTY, so programs free it
		c.groups.remove(g)
	}
	return nil, nil
}

func mpiGroupSize(_ *call, g *group) (int, error) { return len(g.Group), nil }

func mpiGroupRank(c *call, g *group) (int, error) { return g.RankOf(c.rank.ID), nil }

func mpiGroupCompare(_ *call, g, other *group) (int, error) { return int(g.Compare(other.Group)), nil }

func mpiGroupTranslateRanks(_ *call, g *group, _ int, ranks []int, other *group, out ints) error {
	translated, err := g.Translate(ranks, other.Group)
	out.write(translated)
	return err
}

func mpiGroupUnion(c *call, g, other *group) (*group, error) {
	return c.newGroup(g.Union(other.Group), cmp.Or(g.session, other.session)), nil
}

func mpiGroupIntersection(c *call, g, other *group) (*group, error) {
	return c.newGroup(g.Intersection(other.Group), cmp.Or(g.session, other.session)), nil
}

func mpiGroupDifference(c *call, g, other *group) (*group, error) {
	return c.newGroup(g.Difference(other.Group), cmp.Or(g.session, other.session)), nil
}

func mpiGroupIncl(c *call, g *group, _ int, ranks []int) (*group, error) {
	members, err := g.Include(ranks)
	return c.newGroup(members, g.session), err
}

func mpiGroupExcl(c *call, g *group, _ int, ranks []int) (*group, error) {
	members, err := g.Exclude(ranks)
	return c.newGroup(members, g.session), err
}

func mpiGroupRangeIncl(c *call, g *group, n int, ranges []int) (*group, error) {
	return mpiGroupIncl(c, g, n, g.ranksIn(ranges))
}

func mpiGroupRangeExcl(c *call, g *group, n int, ranges []int) (*group, error) {
	return mpiGroupExcl(c, g, n, g.ranksIn(ranges))
}

func (g *group) ranksIn(ranges []int) []int {
	var triples [][3]int
	for triple := range slices.Chunk(ranges, 3) {
		triples = append(triples, [3]int(triple))
	}
	ranks, err := g.Expand(triples)
	check(err)
	return ranks
}
