package pe

import (
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
)

// A Team is a numbered set of PEs that includes the caller. All must make its collective calls in the
// same order. Both sides of a collective must be symmetric, and it completes no put.
type Team struct {
	pe       *PE
	team     *backend.Team
	me, size int
}

func (p *PE) newTeam(engine *backend.Team) *Team {
	if engine == nil {
		return nil
	}
	return &Team{p, engine, engine.Me(), engine.Size()}
}

func (t *Team) engine() *backend.Team {
	t.pe.check(t.team.Check())
	return t.team
}

// Me is the caller's number in the team.
func (t *Team) Me() int { return t.me }

// Size is the number of PEs in the team.
func (t *Team) Size() int { return t.size }

// Translate gives the number in another team of one of this team's PEs, or -1 if it has none.
func (t *Team) Translate(pe int, other *Team) int {
	defer t.pe.rank.QuickCall("pe.Team.Translate").Leave()
	if other == nil {
		return symmetric.None
	}
	return t.engine().Translate(pe, other.engine())
}

// Split is collective, and makes a team of size PEs that lie stride apart from start on. The other PEs get nil.
func (t *Team) Split(start, stride, size int) *Team {
	defer t.pe.rank.Call("pe.Team.Split").Leave()
	made, valid, err := t.engine().SplitStrided(start, stride, size)
	if err == nil && !valid {
		err = fault.New(fault.Rank, "a team of %d has no %d PEs that lie %d apart from PE %d on", t.size, size, stride, start)
	}
	t.pe.check(err)
	return t.pe.newTeam(made)
}

// Split2D is collective. It lays the team out in rows of width PEs, and gives the caller's row and column.
func (t *Team) Split2D(width int) (row, column *Team) {
	defer t.pe.rank.Call("pe.Team.Split2D").Leave()
	across, down, err := t.engine().Split2D(width)
	if err == nil && across == nil {
		err = fault.New(fault.Arg, "the width is %d, but must be positive", width)
	}
	t.pe.check(err)
	return t.pe.newTeam(across), t.pe.newTeam(down)
}

// Destroy ends a team that was split off, and its contexts.
func (t *Team) Destroy() {
	defer t.pe.rank.Call("pe.Team.Destroy").Leave()
	t.pe.check(t.engine().Destroy())
}

// NewContext is local.
func (t *Team) NewContext() *Context {
	defer t.pe.rank.Call("pe.Team.NewContext").Leave()
	return &Context{issuer{t.pe.rank, t.engine().NewContext()}}
}

// Sync waits for the whole team. Unlike [PE.Barrier] it completes nothing.
func (t *Team) Sync() {
	defer t.pe.rank.Call("pe.Team.Sync").Leave()
	t.pe.check(t.engine().Sync())
}

// Broadcast copies the root's source to the start of every PE's dest.
func Broadcast[T any](t *Team, dest, source []T, root int) {
	p := t.pe
	defer p.rank.Call("pe.Broadcast").Leave()
	p.check(t.engine().Broadcast(first(p, dest, len(source), "destination"), whole(p, source), root, true))
}

// Collect puts the sources of all PEs, which may differ in length, one after another into every dest.
// It returns the part of dest that they fill.
func Collect[T any](t *Team, dest, source []T) []T {
	p := t.pe
	defer p.rank.Call("pe.Collect").Leave()
	count, err := t.engine().Collect(whole(p, dest), whole(p, source), false)
	p.check(err)
	return dest[:count]
}

// AllToAll cuts source into a block for each PE. The ith block of dest receives what PE i has for the caller.
func AllToAll[T any](t *Team, dest, source []T) {
	p := t.pe
	defer p.rank.Call("pe.AllToAll").Leave()
	if len(source)%t.size != 0 {
		p.check(fault.New(fault.Count, "the source has %d elements, which %d PEs cannot share evenly", len(source), t.size))
	}
	to, from := first(p, dest, len(source), "destination"), whole(p, source)
	to.Count, from.Count = len(source)/t.size, len(source)/t.size
	p.check(t.engine().AllToAll(to, from))
}

// Reduce combines the sources of all PEs, element by element and in their order, into every dest.
// Dest may be source.
func Reduce[T any](t *Team, dest, source []T, op sim.Op) {
	p := t.pe
	defer p.rank.Call("pe.Reduce").Leave()
	p.check(t.engine().Reduce(first(p, dest, len(source), "destination"), whole(p, source), goface.OpFor[T](p.rank, goface.Op(op))))
}
