package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type kindRequest struct{ combiner, precision, exponentRange int }

func (st *State) fortranKind(k kindRequest, t *datatype.Type, integers ...int) (*dtype, error) {
	if t == nil {
		return nil, fault.New(fault.Arg, "no Fortran kind has this precision and range %v", integers)
	}
	if st.fortranKinds[k] == nil {
		st.fortranKinds[k] = &dtype{Type: t, committed: true, recipe: &recipe{combiner: k.combiner, integers: integers}}
	}
	return st.fortranKinds[k], nil
}

func selectedFloat(precision, exponentRange int) (realType, complexType *datatype.Type) {
	if precision == abi.MPI_UNDEFINED && exponentRange == abi.MPI_UNDEFINED {
		refuse(fault.Arg, "the precision and the range are both MPI_UNDEFINED")
	}
	return datatype.SelectedReal(precision, exponentRange)
}

func mpiTypeCreateF90Real(c *call, precision, exponentRange int) (*dtype, error) {
	t, _ := selectedFloat(precision, exponentRange)
	return c.fortranKind(kindRequest{abi.MPI_COMBINER_F90_REAL, precision, exponentRange}, t, precision, exponentRange)
}

func mpiTypeCreateF90Complex(c *call, precision, exponentRange int) (*dtype, error) {
	_, t := selectedFloat(precision, exponentRange)
	return c.fortranKind(kindRequest{abi.MPI_COMBINER_F90_COMPLEX, precision, exponentRange}, t, precision, exponentRange)
}

func mpiTypeCreateF90Integer(c *call, digits int) (*dtype, error) {
	return c.fortranKind(kindRequest{abi.MPI_COMBINER_F90_INTEGER, 0, digits}, datatype.SelectedInteger(digits), digits)
}

func mpiTypeMatchSize(c *call, class, size int) (*dtype, error) {
	kind, known := map[int]datatype.Kind{
		abi.MPI_TYPECLASS_INTEGER: datatype.Integer, abi.MPI_TYPECLASS_REAL: datatype.Float,
		abi.MPI_TYPECLASS_COMPLEX: datatype.Complex, abi.MPIX_TYPECLASS_LOGICAL: datatype.Logical,
	}[class]
	if !known {
		return nil, fault.New(fault.Arg, "%d is none of MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL and MPI_TYPECLASS_COMPLEX", class)
	}
	t := datatype.Sized(kind, size)
	if t == nil {
		return nil, fault.New(fault.Arg, "no type of this class has %d bytes", size)
	}
	return c.namedType(t), nil
}

func mpiTypeGetValueIndex(c *call, value, index *dtype) (*dtype, error) {
	if pair := datatype.PairOf(value.Type, index.Type); pair != nil {
		return c.namedType(pair), nil
	}
	return nil, nil
}
