package mpiio

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// decide gives every rank the result of a function that runs once all have arrived.
func (f *File) decide(name string, function func() int) (result int) {
	_ = f.comm.DoInternal(comm.Internal{ // its Read cannot fail
		Name:   name,
		Finish: func(g comm.Gathered) { *g.Result() = int64(function()) },
		Read: func(g comm.Gathered) error {
			result = int(*g.Result())
			return nil
		},
	})
	return result
}

// requireSame fails in every rank unless all give the same value for an argument.
func (f *File) requireSame(argument string, value int) error {
	return f.comm.DoInternal(comm.Internal{
		Name: argument, Data: comm.Raw(&value),
		Finish: func(g comm.Gathered) {
			for member := g.Size() - 1; member > 0; member-- {
				if *comm.Contribution[int](g, member) != *comm.Contribution[int](g, 0) {
					*g.Result() = int64(member)
				}
			}
		},
		Read: func(g comm.Gathered) error {
			if other := int(*g.Result()); other != 0 {
				return fault.New(fault.NotSame, "%s must be the same in all ranks, but is %d in rank 0 and %d in rank %d",
					argument, *comm.Contribution[int](g, 0), *comm.Contribution[int](g, other), other)
			}
			return nil
		},
	})
}

// once has the first rank act for all, after all have arrived with the same argument.
func (f *File) once(argument string, value int, action func() error) error {
	err := f.requireSame(argument, value)
	if err != nil {
		return err
	}
	if f.comm.Rank() == 0 {
		err = action()
	}
	return f.comm.Agree(argument, err)
}
