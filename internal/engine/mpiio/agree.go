package mpiio

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// decide gives every rank the result of a function that runs once all have arrived.
func (f *File) decide(name string, function func() int) (result int) {
	_ = f.comm.Meet(comm.Meeting{ // its Read cannot fail
		Name:   name,
		Finish: func(g comm.Gathering) { *g.Result() = int64(function()) },
		Read: func(g comm.Gathering) error {
			result = int(*g.Result())
			return nil
		},
	})
	return result
}

// requireSame fails in every rank unless all give the same value for an argument.
func (f *File) requireSame(argument string, value int) error {
	return f.comm.Meet(comm.Meeting{
		Name: argument, Data: comm.Raw(&value),
		Finish: func(g comm.Gathering) {
			for member := g.Size() - 1; member > 0; member-- {
				if *comm.Brought[int](g, member) != *comm.Brought[int](g, 0) {
					*g.Result() = int64(member)
				}
			}
		},
		Read: func(g comm.Gathering) error {
			if other := int(*g.Result()); other != 0 {
				return fault.New(fault.NotSame, "%s must be the same in all ranks, but is %d in rank 0 and %d in rank %d",
					argument, *comm.Brought[int](g, 0), *comm.Brought[int](g, other), other)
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
