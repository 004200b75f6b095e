package goface

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// TypeOf is the datatype of an element. It ends the job if T holds pointers.
func TypeOf[T any](r *Rank) *datatype.Type {
	t, err := datatype.For[T]()
	r.Check(err)
	return t
}

// Buffer describes a slice to the engine.
func Buffer[T any](r *Rank, data []T) datatype.Buffer { return datatype.Slice(data, TypeOf[T](r)) }

// Borrow gives elements for the length of a call, without allocating, and the room to Return.
func Borrow[T any](r *Rank, count int) (elements []T, room []uint64) {
	room, r.room = slices.Grow(r.room, (count*TypeOf[T](r).Size())/8+1), nil
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(room))), count), room
}

// Return ends a Borrow.
func (r *Rank) Return(room []uint64) { r.room = room }
