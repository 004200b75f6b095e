package datatype

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Order tells which index of an array varies fastest.
type Order bool

// The orders.
const (
	RowMajor    Order = false // the last, as in C
	ColumnMajor Order = true  // the first, as in Fortran
)

// A selection is the indices taken from one dimension of an array: blocks of length indices that begin
// at first and then every period, the last of which the end of the dimension may cut short.
type selection struct{ size, first, length, period int }

// Subarray is a box within an array of t. Its extent is that of the whole array.
func Subarray(sizes, subsizes, starts []int, order Order, t *Type) (*Type, error) {
	selections := make([]selection, len(sizes))
	for i, size := range sizes {
		if size < 1 || subsizes[i] < 0 || starts[i] < 0 || starts[i] > size-subsizes[i] {
			return nil, fault.New(fault.Arg, "dimension %d has size %d, which does not hold %d items from index %d",
				i, size, subsizes[i], starts[i])
		}
		selections[i] = selection{size, starts[i], subsizes[i], size}
	}
	return selectFrom(selections, order, t)
}

// A Distribution tells how one dimension of an array is dealt to processes.
type Distribution int

// The distributions.
const (
	Undistributed Distribution = iota
	Block
	Cyclic
)

// A Dimension is one dimension of a distributed array.
type Dimension struct {
	Size         int
	Distribution Distribution
	BlockLength  int // 0 for the default
	Processes    int
}

// Darray is the part of a distributed array of t that one of size processes holds. The grid of
// processes is row-major, whatever the order of the array.
func Darray(size, rank int, dimensions []Dimension, order Order, t *Type) (*Type, error) {
	if rank < 0 || rank >= size {
		return nil, fault.New(fault.Rank, "rank %d is not one of %d processes", rank, size)
	}
	var c checked
	selections := make([]selection, len(dimensions))
	grid := 1
	for i, d := range slices.Backward(dimensions) {
		if d.Size < 1 || d.Processes < 1 || d.BlockLength < 0 {
			return nil, fault.New(fault.Arg, "dimension %d has size %d, %d processes and a block length of %d",
				i, d.Size, d.Processes, d.BlockLength)
		}
		length := min(d.BlockLength, d.Size)
		switch fair := (d.Size-1)/d.Processes + 1; {
		case d.Distribution == Undistributed && d.Processes != 1:
			return nil, fault.New(fault.Arg, "dimension %d is not distributed, yet has %d processes", i, d.Processes)
		case d.Distribution == Cyclic:
			length = max(length, 1)
		case d.Distribution == Undistributed || length == 0:
			length = fair
		case length < fair:
			return nil, fault.New(fault.Arg, "%d blocks of length %d do not cover dimension %d, of size %d",
				d.Processes, length, i, d.Size)
		}
		selections[i] = selection{d.Size, rank % d.Processes * length, length, c.mul(length, d.Processes)}
		rank /= d.Processes
		grid = c.mul(grid, d.Processes)
	}
	if grid != size || c.overflow {
		return nil, fault.New(fault.Arg, "the grid has %d processes, not %d", grid, size)
	}
	return selectFrom(selections, order, t)
}

func selectFrom(selections []selection, order Order, t *Type) (*Type, error) {
	if len(selections) == 0 {
		return nil, fault.New(fault.Arg, "an array needs at least one dimension")
	}
	if order == RowMajor {
		slices.Reverse(selections)
	}
	for _, s := range selections {
		var err error
		if t, err = s.of(t); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (s selection) of(t *Type) (*Type, error) {
	block, err := Contiguous(s.length, t)
	if err != nil {
		return nil, err
	}
	whole := 0
	if room := s.size - s.first - s.length; room >= 0 {
		whole = room/s.period + 1
	}
	var b builder
	extent := t.Extent()
	b.add(s.first*extent, whole, s.period*extent, block)
	if rest := s.first + whole*s.period; rest < s.size {
		b.add(rest*extent, s.size-rest, extent, t)
	}
	b.mark(0, b.mul(s.size, extent))
	return b.finish()
}
