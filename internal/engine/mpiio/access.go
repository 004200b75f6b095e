package mpiio

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Kind is one of the ways to read or write, as a set of flags. With none it reads at the rank's own pointer.
type Kind uint8

// The flags.
const (
	Read       Kind = 0
	Write      Kind = 1 << iota
	At              // an explicit offset
	Shared          // the shared pointer; in rank order if collective
	Collective      // with all ranks
)

func (k Kind) has(flags Kind) bool { return k&flags != 0 }

// An Access is one read or write.
type Access struct {
	Kind   Kind
	Offset int // if the kind has At
	Buffer datatype.Buffer
}

// Do carries out an access, and returns how many bytes of its buffer that took. Only a read at the end
// of the file takes fewer than all. If the system fails one rank of a collective access, it fails in all.
func (f *File) Do(a Access) (int, error) {
	position, err := f.claim(a)
	if err != nil {
		return 0, err
	}
	size, err := f.transfer(a, position)
	if a.Kind.has(Collective) {
		err = f.comm.AgreeIfAllCome(a.Kind.name(), err)
	}
	return size, err
}

// Start is Do as a request. The data moves at once; a collective request then waits for the other ranks.
func (f *File) Start(a Access) (*comm.Request, error) {
	position, err := f.claim(a)
	if err != nil {
		return nil, err
	}
	status := comm.EmptyStatus
	status.Bytes, err = f.transfer(a, position)
	request := f.comm.Endpoint().Completed(status, err)
	if a.Kind.has(Collective) {
		request = comm.Both(request, f.comm.StartInternal(comm.Internal{Name: a.Kind.name()}))
	}
	return request, nil
}

func (k Kind) name() string {
	if k.has(Write) {
		return "write"
	}
	return "read"
}

// A splitAccess is a collective access between its Begin and its End.
type splitAccess struct {
	kind  Kind
	began string
	size  int
}

// Begin is Do for the first half of a split collective.
func (f *File) Begin(a Access) error {
	size, err := f.Do(a)
	if err == nil {
		f.pending = &splitAccess{a.Kind, f.comm.Endpoint().Rank.CallName(), size}
	}
	return err
}

// End gives the result of the access that Begin started.
func (f *File) End(kind Kind) (int, error) {
	pending := f.pending
	if pending == nil {
		return 0, fault.New(fault.IO, "no split collective access has begun on %s", f.system.Name())
	}
	if pending.kind != kind {
		return 0, f.requireIdle()
	}
	f.pending = nil
	return pending.size, nil
}

func (f *File) requireIdle() error {
	if f.pending != nil {
		return fault.New(fault.IO, "%s on %s has not been ended", f.pending.began, f.system.Name())
	}
	return nil
}

func (f *File) check(a Access) error {
	var direction, pointer, split error
	switch {
	case !a.Kind.has(Write) && f.mode.has(WriteOnly):
		direction = fault.New(fault.Access, "%s was opened with MPI_MODE_WRONLY", f.system.Name())
	case a.Kind.has(Write) && f.view.Tile.Size() == 0 && a.Buffer.Size() > 0:
		direction = fault.New(fault.IO, "the view is empty, so %d bytes cannot be written through it", a.Buffer.Size())
	case a.Kind.has(Write):
		direction = f.requireWritable()
	}
	if !a.Kind.has(Shared) {
		pointer = f.requireSeekable()
	}
	if a.Kind.has(Collective) {
		split = f.requireIdle()
	}
	return cmp.Or(direction, pointer, split)
}

// claim checks an access, gives its position, and moves its pointer past it.
func (f *File) claim(a Access) (position int, err error) {
	units, err := f.view.units(a.Buffer)
	if err != nil && a.Kind.has(At) && f.view.Unit.Size() > 0 { // no pointer would stop inside an etype
		err = f.comm.Endpoint().Rank.Forgive(fault.Of(err).SurvivedBy(fault.MPICH, "type-mismatch"))
	}
	if err = cmp.Or(f.check(a), err); err != nil {
		return 0, err
	}
	if f.atomic || a.Kind.has(Shared) && !a.Kind.has(Collective) {
		f.awaitTurn()
	}
	switch {
	case a.Kind.has(At):
		position = a.Offset
	case !a.Kind.has(Shared):
		position = f.position
		f.position += units
	case a.Kind.has(Collective):
		position = f.claimInOrder(units)
	default:
		position = int(f.record.pointer.Add(int64(units))) - units
	}
	return position, f.view.reaches(position, f.view.sizeInFile(a.Buffer))
}

func (f *File) claimInOrder(units int) (position int) {
	_ = f.comm.DoInternal(comm.Internal{ // its Read cannot fail
		Name: "order", Data: comm.Raw(&units),
		Finish: func(g comm.Gathered) {
			for member := range g.Size() {
				share := comm.Contribution[int](g, member)
				*share = int(f.record.pointer.Add(int64(*share))) - *share
			}
		},
		Read: func(g comm.Gathered) error {
			position = *comm.Contribution[int](g, g.Own())
			return nil
		},
	})
	return position
}

func (f *File) transfer(a Access, position int) (size int, err error) {
	view, atomic := f.view, f.atomic
	f.comm.Endpoint().Rank.Outside(func() {
		if atomic {
			f.record.access.Lock()
			defer f.record.access.Unlock()
		}
		if !a.Kind.has(Write) {
			size, err = view.read(f.system, position, a.Buffer)
		} else if err = view.write(f.system, position, a.Buffer); err == nil {
			size = a.Buffer.Size()
		}
	})
	if size > 0 && f.events().FileAccessed.Heard() {
		f.announceAccess(a, view, position, size)
	}
	return size, systemFault(err)
}
