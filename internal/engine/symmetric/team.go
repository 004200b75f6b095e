package symmetric

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Team is a numbered set of PEs that includes the caller.
type Team struct {
	// Contexts is the number that the program has reserved. There is no limit, so it is only read back.
	Contexts int

	pe        *PE
	comm      *comm.Comm
	destroyed bool
}

func (p *PE) newTeam(c *comm.Comm, name string) *Team {
	if c == nil {
		return nil
	}
	c.AnyThread = true // a GPU's blocks and streams share a team
	if c.Name = name; name == "" {
		c.Name = "a team of " + finding.Count(c.Size(), "PE")
	}
	return &Team{pe: p, comm: c}
}

// PE is the caller.
func (t *Team) PE() *PE { return t.pe }

// Me is the caller's number in the team.
func (t *Team) Me() int { return t.comm.Rank() }

// Size is the number of PEs in the team.
func (t *Team) Size() int { return t.comm.Size() }

// Check refuses a team that has been destroyed. A face calls it before any other method.
func (t *Team) Check() error {
	if t.destroyed {
		return t.pe.misuse(fault.Arg, "uses a team that was destroyed")
	}
	return nil
}

func (t *Team) has(pe int) bool { return uint(pe) < uint(t.Size()) }

func (t *Team) noSuchPE(verb string, pe int) error {
	return t.pe.misuse(fault.Rank, "%s PE %d, but the PEs of %s are 0 to %d", verb, pe, t.comm, t.Size()-1)
}

func (t *Team) worldNumber(pe int) int {
	if t == t.pe.World {
		return pe
	}
	return t.Translate(pe, t.pe.World)
}

// Translate gives the number in another team of one of this team's PEs, or None.
func (t *Team) Translate(pe int, other *Team) int {
	if !t.has(pe) {
		return None
	}
	return max(other.comm.RankOf(t.comm.Peer(pe)), None)
}

// Duplicate is collective. Collectives on the new team are independent of those on t.
func (t *Team) Duplicate() *Team { return t.pe.newTeam(t.comm.Private("team duplicate"), t.comm.Name) }

// agree is a collective at which the PEs must pass the same numbers.
func (t *Team) agree(name, format string, numbers [3]int) error {
	return t.comm.DoInternal(comm.Internal{
		Name: name, Data: comm.Raw(&numbers),
		Read: func(g comm.Gathered) error {
			first := *comm.Contribution[[3]int](g, 0)
			if first == numbers {
				return nil
			}
			describe := func(n [3]int) string { return fmt.Sprintf(format, n[0], n[1], n[2]) }
			problem := t.pe.misuse(fault.Arg, "splits %s %s, unlike the team's first PE", t.comm, describe(numbers)).
				With(g.Side(0, describe(first))).Advise("Every PE of the parent team must pass the same numbers.")
			return g.Blame(problem, "PEs split "+t.comm.String()+" differently", func(pe int) string { return describe(*comm.Contribution[[3]int](g, pe)) })
		},
	})
}

// SplitStrided is collective, and makes a team of size PEs, stride apart from start on. It gives nil to
// the other PEs. If t has no such PEs, valid is false.
func (t *Team) SplitStrided(start, stride, size int) (made *Team, valid bool, err error) {
	if err := t.agree("strided split", "with start %d, stride %d and size %d", [3]int{start, stride, size}); err != nil {
		return nil, false, err
	}
	colour, index, valid := PlaceInStrided(t.Me(), t.Size(), start, stride, size)
	if valid {
		made, err = t.split(colour, index)
	}
	return made, valid, err
}

// PlaceInStrided gives the colour and the key with which one of some PEs takes part in SplitStrided.
func PlaceInStrided(me, pes, start, stride, size int) (colour, index int, valid bool) {
	if size == 1 {
		stride = 1
	}
	has := func(pe int) bool { return uint(pe) < uint(pes) }
	if !has(start) || !has(size-1) || stride == 0 || !has(max(stride, -stride)-1) || !has(start+stride*(size-1)) {
		return 0, 0, false
	}
	if index = (me - start) / stride; start+index*stride == me && index >= 0 && index < size {
		return 0, index, true
	}
	return comm.Undefined, 0, true
}

// Split2D is collective. It lays the team out in rows of width PEs, and gives the caller's row and column.
// Both are nil if the width is not positive.
func (t *Team) Split2D(width int) (row, column *Team, err error) {
	if err := t.agree("2D split", "into rows of %[1]d", [3]int{width}); err != nil || width < 1 {
		return nil, nil, err
	}
	if row, err = t.split(t.Me()/width, 0); err != nil {
		return nil, nil, err
	}
	column, err = t.split(t.Me()%width, 0)
	return row, column, err
}

func (t *Team) split(colour, key int) (*Team, error) {
	c, err := t.comm.Split(colour, key)
	return t.pe.newTeam(c, ""), err
}

// Destroy ends the team and its contexts. It waits for nobody.
func (t *Team) Destroy() error {
	p := t.pe
	if t == p.World || t == p.Shared {
		return p.misuse(fault.Arg, "destroys %s, which is predefined", t.comm)
	}
	for _, c := range slices.Clone(p.contexts) {
		if c.Team == t {
			if err := c.Destroy(); err != nil {
				return err
			}
		}
	}
	t.destroyed = true
	t.comm.Free()
	return nil
}
