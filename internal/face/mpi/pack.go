package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/mpiio"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// packedPart gives size bytes, from position on, of the user's packing buffer.
func (st *State) packedPart(base address, capacity, position, size int) []byte {
	switch {
	case capacity < 0 || position < 0:
		refuse(fault.Arg, "the packed buffer has size %d and position %d, and neither may be negative", capacity, position)
	case size == 0:
		return nil
	case size > capacity-position:
		refuse(fault.Truncate, "%d bytes from position %d go past the end of a packed buffer of %d", size, position, capacity)
	}
	whole, _ := bufferOf(base, position+size, datatype.Byte).Contiguous()
	st.announceBytes("packed data", base, position+size)
	return whole[position:]
}

func mpiPack(c *call, data datatype.Buffer, out address, capacity, position int, _ *communicator) (int, error) {
	data.Pack(c.packedPart(out, capacity, position, data.Size()))
	return position + data.Size(), nil
}

func mpiUnpack(c *call, in address, capacity, position int, data datatype.Buffer, _ *communicator) (int, error) {
	data.Unpack(c.packedPart(in, capacity, position, data.Size()))
	return position + data.Size(), nil
}

func mpiPackSize(c *call, count int, t *dtype, _ *communicator) (int, error) {
	c.checkCommitted(t, fault.OpenMPI)
	return countable(count, t.Type) * t.Size(), nil
}

func countable(count int, t *datatype.Type) int {
	if !t.Fits(count) {
		refuse(fault.ValueTooLarge, "the size of %d items does not fit in 64 bits", count)
	}
	return count
}

func mpiPackExternal(c *call, representation string, data datatype.Buffer, out address, capacity, position int) (int, error) {
	size, err := mpiPackExternalSize(c, representation, data.Count, data.Type)
	check(err)
	data.PackExternal(c.packedPart(out, capacity, position, size))
	return position + size, nil
}

func mpiUnpackExternal(c *call, representation string, in address, capacity, position int, data datatype.Buffer) (int, error) {
	size, err := mpiPackExternalSize(c, representation, data.Count, data.Type)
	check(err)
	data.UnpackExternal(c.packedPart(in, capacity, position, size))
	return position + size, nil
}

func mpiPackExternalSize(_ *call, representation string, count int, t *datatype.Type) (int, error) {
	if representation != mpiio.External32 {
		return 0, fault.New(fault.UnsupportedDatarep, "the data representation is %q, and must be %s", representation, mpiio.External32)
	}
	return countable(count, t) * t.ExternalSize(), nil
}
