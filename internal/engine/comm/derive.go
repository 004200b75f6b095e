package comm

import (
	"cmp"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// Dup makes a communicator with the same groups and topology. Attributes are the face's to copy.
func (c *Comm) Dup() *Comm {
	dup, call := c.duplicate("dup")
	_ = c.DoInternal(call) // its Read cannot fail
	return dup
}

// StartDup is Dup without the wait. The communicator is Ready once the request is done.
func (c *Comm) StartDup() (*Comm, *Request) {
	dup, call := c.duplicate("dup")
	return dup, c.StartInternal(call)
}

// Private is a Dup for the engine's own use, which goes by the name of its origin.
func (c *Comm) Private(purpose string) *Comm {
	dup, call := c.duplicate(purpose)
	_ = c.DoInternal(call)
	dup.Name = c.Name
	return dup
}

func (c *Comm) duplicate(name string) (*Comm, Internal) {
	dup := &Comm{ep: c.ep, Topology: c.Topology}
	return dup, Internal{
		Name: name,
		Finish: func(g Gathered) {
			*g.Result() = int64(c.ep.newRecord(c.members[:c.record.split], c.members[c.record.split:]))
		},
		Read: func(g Gathered) error {
			dup.attach(shm.Offset(*g.Result()), c.index)
			return nil
		},
	}
}

// placement goes into a split as a colour and a key, and comes back as a record and an index.
type placement struct{ colour, key int }

// Split makes a communicator for each colour, ordered by key. It gives nil for the colour Undefined,
// and for a colour that only one group of an intercommunicator has.
func (c *Comm) Split(colour, key int) (*Comm, error) {
	if colour < 0 && colour != Undefined {
		negative := fault.New(fault.Arg, "the colour is %d, but must not be negative", colour)
		if err := c.ep.Rank.Forgive(negative.SurvivedBy(fault.MPICH, "argument")); err != nil {
			return nil, err
		}
		colour = int(uint32(colour)) // a colour like any other
	}
	return c.splitIfRoom("split", placement{colour, key})
}

// SplitShared makes a communicator for each pretend node. A rank that does not take part gets nil.
func (c *Comm) SplitShared(takePart bool, key int) *Comm {
	colour := Undefined
	if takePart {
		colour = c.ep.Rank.Job.Node(c.ep.Rank.ID)
	}
	return c.split("split by type", placement{colour, key}, c.IsInter())
}

// Create makes a communicator of a part of the caller's group. Ranks outside it get nil.
func (c *Comm) Create(group Group) (*Comm, error) {
	if err := c.checkSubgroup(group); err != nil {
		return nil, err
	}
	own := placement{Undefined, group.RankOf(c.ep.Rank.ID)}
	switch {
	case own.key == Undefined:
	case c.IsInter():
		own.colour = 0
	default:
		own.colour = int(group[0])
	}
	made, err := c.splitIfRoom("create", own)
	if made != nil && !slices.Equal(made.local, group) {
		made.Free()
		return nil, fault.New(fault.Group, "the members of a new communicator passed different groups")
	}
	return made, err
}

func (c *Comm) checkSubgroup(group Group) error {
	if strangers := group.Difference(c.local); len(strangers) > 0 {
		return fault.New(fault.Group, "the group holds %s, which is not in %s", c.ep.Rank.Job.Name(strangers[0]), c)
	}
	return nil
}

// Merge joins the two groups of an intercommunicator. The one that passes high comes second.
func (c *Comm) Merge(high bool) (*Comm, error) {
	if err := c.RequireInter(); err != nil {
		return nil, err
	}
	own := placement{}
	if high {
		own.key = 1
	}
	merged := c.split("merge", own, false)
	if start := merged.rank - c.rank; start < 0 || start+len(c.local) > len(merged.local) || !slices.Equal(merged.local[start:][:len(c.local)], c.local) {
		merged.Free()
		return nil, fault.New(fault.Arg, "the ranks of one group passed different values of high")
	}
	return merged, nil
}

// noRoom is the colour of a rank that can hold no further communicator.
const noRoom = -1

// splitIfRoom fails in every rank if it must in one, since the others may be getting nothing.
func (c *Comm) splitIfRoom(name string, own placement) (*Comm, error) {
	if c.ep.IsFull != nil && own.colour != Undefined && c.ep.IsFull() {
		own.colour = noRoom
	}
	return c.trySplit(name, own, c.IsInter())
}

func (c *Comm) split(name string, own placement, inter bool) *Comm {
	made, _ := c.trySplit(name, own, inter) // only noRoom fails
	return made
}

func (c *Comm) trySplit(name string, own placement, inter bool) (made *Comm, err error) {
	err = c.DoInternal(Internal{
		Name: name, Data: Raw(&own),
		Finish: func(g Gathered) { c.place(g, inter) },
		Read: func(g Gathered) error {
			if full := int(*g.Result()) - 1; full >= 0 {
				return fault.Failed(fault.Other, "%s can hold no more communicators", c.ep.Rank.Job.Name(c.members[full])).
					Advise("Free those that are no longer needed.")
			}
			if got := Contribution[placement](g, c.index); got.colour != 0 {
				made = c.ep.adopt(shm.Offset(got.colour), got.key)
			}
			return nil
		},
	})
	return made, err
}

// place sorts all members once, and makes every new record.
func (c *Comm) place(g Gathered, inter bool) {
	type member struct {
		placement
		side, index int
	}
	members := make([]member, g.Size())
	for index := range members {
		asked := Contribution[placement](g, index)
		if asked.colour == noRoom {
			*g.Result() = int64(index) + 1
			return
		}
		members[index] = member{placement: *asked, index: index}
		if inter && index >= c.record.split {
			members[index].side = 1
		}
		*asked = placement{}
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.colour, b.colour), a.side-b.side, cmp.Compare(a.key, b.key), a.index-b.index)
	})
	for len(members) > 0 {
		var groups [2]Group
		colour, count := members[0].colour, 0
		for ; count < len(members) && members[count].colour == colour; count++ {
			m := members[count]
			groups[m.side] = append(groups[m.side], c.members[m.index])
		}
		if colour != Undefined && (!inter || len(groups[0]) > 0 && len(groups[1]) > 0) {
			at := c.ep.newRecord(groups[0], groups[1])
			for index, m := range members[:count] {
				*Contribution[placement](g, m.index) = placement{int(at), index}
			}
		}
		members = members[count:]
	}
}

// CreateGroup is Create among the members of the group alone.
func (c *Comm) CreateGroup(group Group, tag int) (*Comm, error) {
	if err := cmp.Or(c.RequireIntra(), checkTag(tag), c.checkSubgroup(group)); err != nil {
		return nil, err
	}
	return c.ep.assemble(group, controlTag("group", c.context, tag)), nil
}

// FromGroup makes a communicator without a parent. Ranks outside the group get nil.
func (ep *Endpoint) FromGroup(group Group, tag string) *Comm {
	return ep.assemble(group, controlTag("from group", tag))
}

// assemble has the group's first rank make the record and tell the rest.
func (ep *Endpoint) assemble(group Group, tag int) *Comm {
	index := group.RankOf(ep.Rank.ID)
	if index == Undefined {
		return nil
	}
	tag = controlTag(tag, group[0], len(group))
	if index > 0 {
		return ep.adopt(receiveControl[shm.Offset](ep, group[0], tag)[0], index)
	}
	at := ep.newRecord(group, nil)
	for _, id := range group[1:] {
		sendControl(ep, id, tag, at)
	}
	return ep.adopt(at, 0)
}

// Disconnect frees a communicator once all its members have stopped using it.
func (c *Comm) Disconnect() {
	_ = c.AgreeIfAllCome("disconnect", nil) // only a member's own error can fail it
	if c == c.ep.parent {
		c.ep.parent = nil
	}
	c.Free()
}

// OnOneNode reports whether all members share a pretend node.
func (c *Comm) OnOneNode() bool {
	j := c.ep.Rank.Job
	return j.Config.Nodes <= 1 || !slices.ContainsFunc(c.members, func(id job.ID) bool { return j.Node(id) != j.Node(c.members[0]) })
}
