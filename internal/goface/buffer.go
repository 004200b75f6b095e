package goface

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

// TypeOf is the datatype of an element. It ends the job if T holds pointers.
func TypeOf[T any](r *Rank) *datatype.Type {
	t, err := datatype.For[T]()
	r.Check(err)
	return t
}

// Buffer describes a slice to the engine.
func Buffer[T any](r *Rank, data []T) datatype.Buffer { return datatype.Slice(data, TypeOf[T](r)) }
