package mpi

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func mpiTypeContiguous(c *call, count int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_CONTIGUOUS, old).withNumbers(count).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Contiguous(count, t) })
}

func mpiTypeVector(c *call, count, length, stride int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_VECTOR, old).withNumbers(count, length, stride).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Vector(count, length, stride, t) })
}

func mpiTypeCreateHvector(c *call, count, length, stride int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_HVECTOR, old).withNumbers(count, length).withAddresses(stride).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Hvector(count, length, stride, t) })
}

func mpiTypeIndexed(c *call, count int, lengths, places []int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_INDEXED, old).withNumbers(count).withNumbers(lengths...).withNumbers(places...).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Indexed(lengths, places, t) })
}

func mpiTypeCreateHindexed(c *call, count int, lengths, places []int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_HINDEXED, old).withNumbers(count).withNumbers(lengths...).withAddresses(places...).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Hindexed(lengths, places, t) })
}

func mpiTypeCreateIndexedBlock(c *call, count, length int, places []int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_INDEXED_BLOCK, old).withNumbers(count, length).withNumbers(places...).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.IndexedBlock(length, places, t) })
}

func mpiTypeCreateHindexedBlock(c *call, count, length int, places []int, old *dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_HINDEXED_BLOCK, old).withNumbers(count, length).withAddresses(places...).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.HindexedBlock(length, places, t) })
}

func mpiTypeCreateStruct(c *call, count int, lengths, places []int, members []*dtype) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_STRUCT, members...).withNumbers(count).withNumbers(lengths...).withAddresses(places...).
		deriveFromAll(func(types []*datatype.Type) (*datatype.Type, error) { return datatype.Struct(lengths, places, types) })
}

func mpiTypeCreateResized(c *call, old *dtype, lowerBound, extent int) (*dtype, error) {
	return c.recipe(abi.MPI_COMBINER_RESIZED, old).withAddresses(lowerBound, extent).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Resized(t, lowerBound, extent) })
}

func mpiTypeDup(c *call, old *dtype) (*dtype, error) {
	made, err := c.recipe(abi.MPI_COMBINER_DUP, old).
		derive(func(t *datatype.Type) (*datatype.Type, error) { return datatype.Dup(t), nil })
	check(err)
	made.committed = old.committed
	if err = old.attributes.CopyTo(old.handle, &made.attributes, c.datatypes.handleOf(made)); err != nil {
		c.datatypes.remove(made)
	}
	return made, err
}

func mpiTypeCreateSubarray(c *call, dimensions int, sizes, subsizes, starts []int, order int, old *dtype) (*dtype, error) {
	empty := slices.Contains(sizes, 0) && slices.Contains(subsizes, 0)
	if empty {
		c.forgive(fault.New(fault.Arg, "a dimension of the array has size 0").SurvivedBy(fault.MPICH, "argument"))
	}
	return c.recipe(abi.MPI_COMBINER_SUBARRAY, old).withIntegers(dimensions).
		withNumbers(sizes...).withNumbers(subsizes...).withNumbers(starts...).withIntegers(order).
		derive(func(t *datatype.Type) (*datatype.Type, error) {
			if empty {
				return datatype.Contiguous(0, t)
			}
			return datatype.Subarray(sizes, subsizes, starts, arrayOrder(order), t)
		})
}

func mpiTypeCreateDarray(c *call, size, holder, count int, sizes, distributions, lengths, processes []int, order int, old *dtype) (*dtype, error) {
	dimensions := make([]datatype.Dimension, count)
	for i := range dimensions {
		d := datatype.Dimension{Size: sizes[i], Distribution: distribution(distributions[i]), Processes: processes[i]}
		if d.Distribution != datatype.Undistributed && lengths[i] != abi.MPI_DISTRIBUTE_DFLT_DARG {
			if d.BlockLength = lengths[i]; d.BlockLength == abi.LiteralDarg {
				d.BlockLength = abi.MPI_DISTRIBUTE_DFLT_DARG
			} else if d.BlockLength < 1 {
				refuse(fault.Arg, "dimension %d has a block length of %d", i, d.BlockLength)
			}
		}
		dimensions[i] = d
	}
	return c.recipe(abi.MPI_COMBINER_DARRAY, old).withIntegers(size, holder, count).withNumbers(sizes...).
		withIntegers(distributions...).withIntegers(lengths...).withIntegers(processes...).withIntegers(order).
		derive(func(t *datatype.Type) (*datatype.Type, error) {
			return datatype.Darray(size, holder, dimensions, arrayOrder(order), t)
		})
}

func arrayOrder(order int) datatype.Order {
	if order == abi.MPI_ORDER_FORTRAN {
		return datatype.ColumnMajor
	}
	if order != abi.MPI_ORDER_C {
		refuse(fault.Arg, "the order is %d, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order)
	}
	return datatype.RowMajor
}

func distribution(code int) datatype.Distribution {
	switch code {
	case abi.MPI_DISTRIBUTE_BLOCK:
		return datatype.Block
	case abi.MPI_DISTRIBUTE_CYCLIC:
		return datatype.Cyclic
	case abi.MPI_DISTRIBUTE_NONE:
	default:
		refuse(fault.Arg, "%d is none of MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC and MPI_DISTRIBUTE_NONE", code)
	}
	return datatype.Undistributed
}
