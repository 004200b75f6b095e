package mpi

import (
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/mpiio"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type file struct {
	errorOwner
	*mpiio.File
	etype, filetype *dtype
}

func mpiFileOpen(c *call, h handle, name string, mode int, hints *info.Info) (*file, error) {
	cm := c.communicators.get(h)
	opened, err := mpiio.Open(cm.Comm, name, mpiio.Mode(mode), hints)
	check(err)
	bytes := c.namedType(datatype.Byte)
	return &file{errorOwner: errorOwner{errhandler: c.fileErrors.errhandler, session: cm.session}, File: opened, etype: bytes, filetype: bytes}, nil
}

func mpiFileClose(c *call, h *handle) error {
	f := c.files.get(*h)
	// The file is gone even if closing it fails, so its handler gets the null handle.
	c.owner = &errorOwner{object: c.fileErrors.object, errhandler: f.errhandler}
	c.files.remove(f)
	*h = abi.MPI_FILE_NULL
	return f.Close()
}

func mpiFileDelete(_ *call, name string, _ *info.Info) error { return mpiio.Delete(name) }

func mpiFileGetAmode(_ *call, f *file) (int, error) { return int(f.Mode()), nil }

func mpiFileGetGroup(c *call, f *file) (*group, error) { return c.groupOf(f.Group(), f.session), nil }

func mpiFileGetInfo(c *call, f *file) (*info.Info, error) {
	return c.withKinds(f.session, f.Hints()), nil
}

func mpiFileSetInfo(_ *call, f *file, hints *info.Info) error { return f.SetHints(hints) }

func mpiFileGetAtomicity(_ *call, f *file) (bool, error) { return f.Atomic(), nil }

func mpiFileSetAtomicity(_ *call, f *file, atomic bool) error { return f.SetAtomic(atomic) }

func mpiFileSync(_ *call, f *file) error { return f.Sync() }

func mpiFileGetSize(_ *call, f *file) (int, error) { return f.Size() }

func mpiFileSetSize(_ *call, f *file, size int) error { return f.SetSize(size) }

func mpiFilePreallocate(_ *call, f *file, size int) error { return f.Preallocate(size) }

func mpiFileGetPosition(_ *call, f *file) (int, error) { return f.Position() }

func mpiFileGetPositionShared(_ *call, f *file) (int, error) { return f.SharedPosition() }

func mpiFileGetByteOffset(_ *call, f *file, position int) (int, error) { return f.ByteOffset(position) }

func mpiFileSeek(_ *call, f *file, offset, whence int) error {
	return f.Move(offset, mpiio.Whence(whence))
}

func mpiFileSeekShared(_ *call, f *file, offset, whence int) error {
	return f.MoveShared(offset, mpiio.Whence(whence))
}

func mpiFileSetView(c *call, f *file, displacement int, etype, filetype handle, representation string, given *info.Info) error {
	f.TakeHints(given)
	unit, tile := c.datatypes.get(etype), c.datatypes.get(filetype)
	c.checkCommitted(unit, fault.MPICH)
	c.checkCommitted(tile, fault.MPICH)
	unit.held, tile.held = true, true
	if lower := strings.ToLower(representation); lower != representation && mpiio.IsRepresentation(lower) {
		c.forgive(fault.New(fault.UnsupportedDatarep, "the data representation %q must be written %q", representation, lower).SurvivedBy(fault.MPICH, "argument"))
		representation = lower
	}
	check(f.SetView(mpiio.View{
		Displacement: displacement, Representation: representation,
		Unit: unit.inFile(representation), Tile: tile.inFile(representation),
	}))
	f.etype, f.filetype = unit, tile
	return nil
}

func mpiFileGetView(c *call, f *file, representation chars) (displacement int, etype, filetype *dtype, err error) {
	c.writeText(representation, f.View().Representation, abi.MPI_MAX_DATAREP_STRING)
	return f.View().Displacement, f.etype.alias(), f.filetype.alias(), nil
}

func mpiFileGetTypeExtent(_ *call, f *file, t *dtype) (int, error) {
	return t.inFile(f.View().Representation).Extent(), nil
}

func (t *dtype) inFile(representation string) *datatype.Type {
	if representation == mpiio.External32 {
		return t.external()
	}
	return t.Type
}
