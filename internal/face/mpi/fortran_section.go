package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A section is a Fortran array section with gaps: pieces of equal size on
// a grid. A count and datatype apply to it as if the pieces lay side by side.
type section struct { //c:fortran
	Base      address `c:"char *"` // its first element
	pieceSize int
	size      int
	rank      int
	axes      [15]axis
}

type axis struct{ pieces, stride int } //c:fortran

// locate turns an offset among the pieces side by side into one in memory, and gives the bytes that
// are left in its piece.
func (s *section) locate(offset int) (place, room int) {
	piece, within := offset/s.pieceSize, offset%s.pieceSize
	place = within
	for _, axis := range s.axes[:s.rank] {
		place += piece % axis.pieces * axis.stride
		piece /= axis.pieces
	}
	return place, s.pieceSize - within
}

func (s *section) mustHold(count int, t *datatype.Type) {
	data := datatype.Buffer{Count: count, Type: t}
	if lo, hi := data.Span(); data.Size() > 0 && (lo < 0 || hi > s.size) {
		refuse(fault.Buffer, "%d items of %s reach bytes %d..%d of an array section that has %d", count, t.Name(), lo, hi-1, s.size)
	}
}

// spread gives a datatype that finds count items of t in the section's own memory.
func (s *section) spread(count int, t *datatype.Type) *datatype.Type {
	s.mustHold(count, t)
	var lengths, places []int
	// add lays units side by side from an offset on, and reports whether none of them crosses a gap.
	add := func(offset, size, unit int) bool {
		for end := offset + size; offset < end; {
			place, room := s.locate(offset)
			taken := min(room, end-offset)
			if taken%unit != 0 {
				return false
			}
			lengths, places = append(lengths, taken/unit), append(places, place)
			offset += taken
		}
		return true
	}
	unit, fits := t, true
	switch extent := t.Extent(); {
	case t.Size() == 0:
	case extent > 0 && s.pieceSize%extent == 0 && t.TrueLowerBound() >= 0 && t.TrueLowerBound()+t.TrueExtent() <= extent:
		add(0, count*extent, extent)
	default:
		unit = t.Element()
		fits = unit != nil && unit.Size() == unit.Extent()
		for offset, size := range (datatype.Buffer{Count: count, Type: t}).Runs() {
			fits = fits && add(offset, size, unit.Size())
		}
	}
	if !fits {
		check(fault.Failed(fault.UnsupportedOperation, "an item of %s would cross a gap in the array section", t.Name()).
			Advise("Copy the section to a contiguous array, or use a datatype that matches the array's elements."))
	}
	spread, err := datatype.Hindexed(lengths, places, unit)
	check(err)
	return spread
}
