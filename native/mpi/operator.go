package mpi

import (
	"github.com/simrun-hpc/simrun/internal/reduce"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

type operator struct {
	object
	op *reduce.Op
}

func defineOperators() {
	for code := uint32(abi.MPI_SUM); code <= abi.MPI_NO_OP; code++ {
		if op := reduce.ByCode(code); op != nil {
			operators.define(handle(code), &operator{op: op})
		}
	}
}

// on returns the operation for data of the given type, whose handle a user's function gets.
func (o *operator) on(handle) *reduce.Op { return o.op }
