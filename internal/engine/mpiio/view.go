package mpiio

import (
	"iter"
	"math"
	"sort"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// The data representations. Internal is the same as Native.
const (
	Native     = "native"
	Internal   = "internal"
	External32 = "external32"
)

// IsRepresentation reports whether a name is one of them.
func IsRepresentation(name string) bool {
	return name == Native || name == Internal || name == External32
}

// A View is the part of a file that one rank sees: Tile repeated from Displacement on. Positions count
// items of Unit. Both types describe the file, so under External32 they have its sizes.
type View struct {
	Displacement   int
	Unit, Tile     *datatype.Type
	Representation string
}

func (v View) check(writable bool) error {
	switch {
	case !IsRepresentation(v.Representation):
		return fault.New(fault.UnsupportedDatarep, "the data representation %q is none of %s, %s and %s",
			v.Representation, Native, Internal, External32)
	case v.Displacement < 0:
		return fault.New(fault.Arg, "the displacement is negative (%d)", v.Displacement)
	case v.Tile.Size() == 0:
		return nil
	case v.Unit.Size() == 0:
		return v.brokenUnits()
	case v.Tile.Extent() <= 0:
		return fault.New(fault.IO, "the filetype has an extent of %d", v.Tile.Extent())
	}
	if err := checkOrder("etype", v.Unit, writable); err != nil {
		return err
	}
	err := checkOrder("filetype", v.Tile, writable)
	if err == nil && v.Tile.Size()%v.Unit.Size() != 0 {
		return v.brokenUnits().SurvivedBy(fault.MPICH, "type-mismatch")
	}
	return err
}

func (v View) brokenUnits() *fault.Error {
	return fault.New(fault.Arg, "the filetype, of %d bytes, is not made of whole etypes, of %d bytes", v.Tile.Size(), v.Unit.Size())
}

func checkOrder(role string, t *datatype.Type, writable bool) error {
	if t.TrueLowerBound() >= 0 && t.Ascending() {
		return nil
	}
	previous := 0
	for offset := range (datatype.Buffer{Count: 1, Type: t}).Runs() {
		if offset < previous {
			return fault.New(fault.IO, "the %s has a displacement (%d) that is negative or less than the one before", role, offset)
		}
		previous = offset
	}
	if writable {
		return fault.New(fault.IO, "the %s overlaps itself, and the file is open for writing", role)
	}
	return nil
}

// reaches refuses size bytes at a position that no file can have.
func (v View) reaches(position, size int) error {
	if position < 0 {
		return fault.New(fault.Arg, "the offset is negative (%d)", position)
	}
	if v.Tile.Size() == 0 {
		return nil
	}
	tiles := (float64(position)*float64(v.Unit.Size()) + float64(size)) / float64(v.Tile.Size())
	if float64(v.Displacement)+tiles*float64(max(v.Tile.Extent(), v.Tile.Size())) >= math.MaxInt {
		return fault.New(fault.Arg, "offset %d lies beyond the largest possible file", position)
	}
	return nil
}

// runs yields the place in the file and the length of each run of size visible bytes, from byte skip on.
func (v View) runs(skip, size int) iter.Seq2[int, int] {
	return func(yield func(at, length int) bool) {
		if v.Tile.Size() == 0 {
			return
		}
		tiles := datatype.Buffer{Count: (skip+size-1)/v.Tile.Size() + 1, Type: v.Tile}
		for offset, length := range tiles.RunsAt(skip, size) {
			if !yield(v.Displacement+offset, length) {
				return
			}
		}
	}
}

func (v View) byteOffset(position int) int {
	for at := range v.runs(position*v.Unit.Size(), 1) {
		return at
	}
	return v.Displacement
}

// end is the first position that begins beyond the last byte of a file of this size.
func (v View) end(fileSize int) int {
	if v.Tile.Size() == 0 {
		return 0
	}
	tiles := max(fileSize-v.Displacement, 0)/v.Tile.Extent() + 1
	return sort.Search((tiles*v.Tile.Size()+v.Unit.Size()-1)/v.Unit.Size(), func(position int) bool { return v.byteOffset(position) >= fileSize })
}

// sizeInFile is the number of bytes that the data of b takes in the file.
func (v View) sizeInFile(b datatype.Buffer) int {
	if v.Representation == External32 && b.Count > 0 {
		return b.Count * b.Type.ExternalSize()
	}
	return b.Size()
}

// units is the number of positions that the data of b takes.
func (v View) units(b datatype.Buffer) (int, error) {
	switch size := v.sizeInFile(b); {
	case size == 0:
		return 0, nil
	case v.Unit.Size() == 0 || size%v.Unit.Size() != 0:
		return 0, fault.New(fault.IO, "%d bytes are not a whole number of the view's etype, of %d bytes", size, v.Unit.Size())
	default:
		return size / v.Unit.Size(), nil
	}
}
