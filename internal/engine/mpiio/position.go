package mpiio

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// CurrentDisplacement starts a view of a sequential file where its shared pointer is.
const CurrentDisplacement = -1

// View is the view in effect.
func (f *File) View() View { return f.view }

// SetView is collective, and moves both pointers to the start of the new view.
func (f *File) SetView(v View) error {
	current := v.Displacement == CurrentDisplacement && f.mode.has(Sequential)
	if current {
		v.Displacement = 0
	}
	if err := f.comm.Agree("check the view", cmp.Or(f.comm.Endpoint().Rank.Forgive(v.check(!f.mode.has(ReadOnly))), f.requireIdle())); err != nil {
		return err
	}
	shared := f.decide("set the view", func() int { return int(f.record.pointer.Swap(0)) })
	if current {
		v.Displacement = f.view.byteOffset(shared)
	}
	f.view, f.position = v, 0
	return nil
}

// A Whence is what a seek counts from.
type Whence int

// The origins, numbered as in the standard ABI.
const ( //c:mpi
	FromCurrent Whence = iota + 401 // = MPI_SEEK_CUR
	FromEnd                         // = MPI_SEEK_END
	FromStart                       // = MPI_SEEK_SET
)

// Position is where the rank's own pointer is.
func (f *File) Position() (int, error) { return f.position, f.requireSeekable() }

// SharedPosition is where the shared pointer is.
func (f *File) SharedPosition() (int, error) {
	f.awaitTurn()
	return int(f.record.pointer.Load()), f.requireSeekable()
}

// awaitTurn lets the director of a run choose the order of accesses that are defined in any.
func (f *File) awaitTurn() {
	if r := f.comm.Endpoint().Rank; r.Directed() {
		step := r.NewStep(search.Seek)
		step.Object.Owner, step.Writes = int64(f.at), true
		r.TakeStep(step, []search.Span{{End: 1}}, nil)
		r.Progress()
	} else {
		r.NoteSelection(search.Seek, 0)
	}
}

// ByteOffset gives the place in the file of a position in the view.
func (f *File) ByteOffset(position int) (int, error) {
	if err := f.view.reaches(position, 0); err != nil {
		return 0, err
	}
	return f.view.byteOffset(position), nil
}

// Move sets the rank's own pointer.
func (f *File) Move(offset int, whence Whence) error {
	position, err := f.resolve(offset, whence, f.position)
	if err == nil {
		f.position = position
	}
	return err
}

// MoveShared sets the shared pointer. It is collective.
func (f *File) MoveShared(offset int, whence Whence) error {
	if err := f.requireSame("whence", int(whence)); err != nil {
		return err
	}
	return f.once("the offset", offset, func() error {
		position, err := f.resolve(offset, whence, int(f.record.pointer.Load()))
		if err == nil {
			f.record.pointer.Store(int64(position))
		}
		return err
	})
}

func (f *File) resolve(offset int, whence Whence, current int) (int, error) {
	switch whence {
	case FromStart:
	case FromCurrent:
		offset += current
	case FromEnd:
		size, err := f.Size()
		if err != nil {
			return 0, err
		}
		offset += f.view.end(size)
	default:
		return 0, fault.New(fault.Arg, "whence is %d, which is none of MPI_SEEK_SET, MPI_SEEK_CUR and MPI_SEEK_END", whence)
	}
	return offset, cmp.Or(f.requireSeekable(), f.view.reaches(offset, 0))
}
