//go:build mpi

package libmpi

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Team is a communicator of PEs.
type Team struct {
	pe        *PE
	comm      *Comm
	inWorld   []int // each member's number there
	destroyed bool
}

func (p *PE) newTeam(c *Comm, ownNumber int) *Team {
	if c == nil {
		return nil
	}
	inWorld, err := c.gather(ownNumber)
	p.ep.must(err)
	return &Team{pe: p, comm: c, inWorld: inWorld}
}

func (t *Team) PE() *PE              { return t.pe }
func (t *Team) Me() int              { return t.comm.rank }
func (t *Team) Size() int            { return t.comm.size }
func (t *Team) NewContext() *Context { return &Context{Team: t} }
func (t *Team) has(pe int) bool      { return uint(pe) < uint(t.Size()) }

func (t *Team) Check() error {
	if t.destroyed {
		return fault.New(fault.Arg, "the team was destroyed")
	}
	return nil
}

func (t *Team) Translate(pe int, other *Team) int {
	if !t.has(pe) {
		return symmetric.None
	}
	return slices.Index(other.inWorld, t.inWorld[pe])
}

func (t *Team) split(colour, key int) (*Team, error) {
	c, err := t.comm.Split(colour, key)
	return t.pe.newTeam(c, t.pe.World.Me()), err
}

func (t *Team) SplitStrided(start, stride, size int) (made *Team, valid bool, err error) {
	colour, key, valid := symmetric.PlaceInStrided(t.Me(), t.Size(), start, stride, size)
	if valid {
		made, err = t.split(colour, key)
	}
	return made, valid, err
}

func (t *Team) Split2D(width int) (row, column *Team, err error) {
	if width < 1 {
		return nil, nil, nil
	}
	if row, err = t.split(t.Me()/width, 0); err == nil {
		column, err = t.split(t.Me()%width, 0)
	}
	return row, column, err
}

func (t *Team) Destroy() error {
	if t == t.pe.World || t == t.pe.Shared {
		return fault.New(fault.Arg, "a predefined team cannot be destroyed")
	}
	t.destroyed = true
	t.comm.Free()
	return t.pe.Default.Quiet()
}

func (t *Team) Sync() error { return t.comm.Do(comm.Collective{Kind: comm.Barrier}) }

func (t *Team) Barrier() error {
	if err := t.pe.Default.Quiet(); err != nil {
		return err
	}
	return t.Sync()
}

func (t *Team) exchange(kind comm.Kind, dest, source datatype.Buffer, op *reduce.Op) error {
	return t.comm.Do(comm.Collective{Kind: kind, Op: op, Send: comm.Blocks{First: source}, Recv: comm.Blocks{First: dest}, InPlace: dest == source})
}

func (t *Team) AllToAll(dest, source datatype.Buffer) error {
	return t.exchange(comm.Alltoall, dest, source, nil)
}

func (t *Team) Reduce(dest, source datatype.Buffer, op *reduce.Op) error {
	return t.exchange(comm.Allreduce, dest, source, op)
}

func (t *Team) Broadcast(dest, source datatype.Buffer, root int, _ bool) error {
	if t.Me() == root {
		datatype.Copy(dest, source)
	}
	return t.comm.Do(comm.Collective{Kind: comm.Bcast, Root: root, Recv: comm.Blocks{First: dest}})
}

func (t *Team) Collect(dest, source datatype.Buffer, _ bool) (total int, err error) {
	counts, err := t.comm.gather(source.Count)
	parts := make([]datatype.Buffer, len(counts))
	for pe, count := range counts {
		if count > dest.Count-total {
			return 0, cmp.Or(err, error(fault.New(fault.Count, "the PEs bring more elements than the %d of the destination", dest.Count)))
		}
		if parts[pe].Type = dest.Type; count > 0 {
			parts[pe].Base, parts[pe].Count = unsafe.Add(dest.Base, total*dest.Type.Size()), count
		}
		total += count
	}
	return total, cmp.Or(err, t.comm.Do(comm.Collective{Kind: comm.Allgatherv, Send: comm.Blocks{First: source}, Recv: comm.Blocks{List: parts}}))
}
