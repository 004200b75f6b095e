package mpi

import (
	"github.com/simrun-hpc/simrun/internal/attr"
	"github.com/simrun-hpc/simrun/internal/datatype"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

type dtype struct {
	object
	*datatype.Type
	committed  bool
	attributes attr.Set
}

func defineDatatypes() {
	for code := range 256 {
		if t := datatype.ByCode(datatype.Code(code)); t != nil {
			datatypes.define(handle(abi.MPI_DATATYPE_NULL+code), &dtype{Type: t, committed: true})
		}
	}
}
