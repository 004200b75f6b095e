package sim

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// A Group is an ordered set of ranks that never changes. Its methods involve no other rank.
type Group struct {
	owner   *goface.Rank
	members comm.Group
}

// Group returns the ranks of the communicator; in an intercommunicator, those on the caller's side.
func (c *Comm) Group() *Group {
	defer c.owner().Call("Comm.Group").Leave()
	return &Group{c.owner(), c.engine().Group()}
}

// Create makes a communicator of a group of c's ranks. All of c's ranks call it, and those outside the group get nil.
func (c *Comm) Create(group *Group) *Comm {
	defer c.owner().Call("Comm.Create").Leave()
	return c.made(c.engine().Create(group.members))
}

// CreateGroup is Create that only the members of the group call. The tag tells apart calls that run at once.
func (c *Comm) CreateGroup(group *Group, tag int) *Comm {
	defer c.owner().Call("Comm.CreateGroup").Leave()
	return c.made(c.engine().CreateGroup(group.members, tag))
}

// Size returns the number of members.
func (g *Group) Size() int { return len(g.members) }

// Rank returns the caller's number in the group, or [Undefined].
func (g *Group) Rank() int { return g.members.RankOf(g.owner.ID) }

// Equal reports whether two groups have the same members in the same order.
func (g *Group) Equal(other *Group) bool { return slices.Equal(g.members, other.members) }

// Include returns the given members, in the given order.
func (g *Group) Include(ranks ...int) *Group {
	defer g.owner.Call("Group.Include").Leave()
	return g.made(g.members.Include(ranks))
}

// Exclude returns the group without the given members.
func (g *Group) Exclude(ranks ...int) *Group {
	defer g.owner.Call("Group.Exclude").Leave()
	return g.made(g.members.Exclude(ranks))
}

// Union returns the members of g, and then the rest of other.
func (g *Group) Union(other *Group) *Group { return g.made(g.members.Union(other.members), nil) }

// Intersection returns the members of g that are in other.
func (g *Group) Intersection(other *Group) *Group {
	return g.made(g.members.Intersection(other.members), nil)
}

// Difference returns the members of g that are not in other.
func (g *Group) Difference(other *Group) *Group {
	return g.made(g.members.Difference(other.members), nil)
}

// RanksIn returns the number that each member of g has in other, or [Undefined] if it is not there.
func (g *Group) RanksIn(other *Group) []int {
	all := make([]int, g.Size())
	for rank := range all {
		all[rank] = rank
	}
	there, _ := g.members.Translate(all, other.members) // it refuses only ranks outside g
	return there
}

func (g *Group) made(members comm.Group, err error) *Group {
	g.owner.Check(err)
	return &Group{g.owner, members}
}
