package mpi

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func mpiGetVersion(*call) (version, subversion int, err error) {
	return abi.MPI_VERSION, abi.MPI_SUBVERSION, nil
}

func mpiGetLibraryVersion(c *call, version chars) (int, error) {
	text := fmt.Sprintf("simrun, MPI %d.%d", abi.MPI_VERSION, abi.MPI_SUBVERSION)
	return c.writeText(version, text, abi.MPI_MAX_LIBRARY_VERSION_STRING), nil
}

func mpiGetProcessorName(c *call, name chars) (int, error) {
	host, err := os.Hostname()
	return c.writeText(name, c.endpoint.ProcessorName(host), abi.MPI_MAX_PROCESSOR_NAME), err
}

func mpiAbiGetVersion(*call) (major, minor int, err error) {
	return abi.MPI_ABI_VERSION, abi.MPI_ABI_SUBVERSION, nil
}

func mpiAbiGetInfo(*call) (*info.Info, error) {
	size := strconv.Itoa(int(unsafe.Sizeof(address(0))))
	return infoOf("mpi_aint_size", size, "mpi_count_size", "8", "mpi_offset_size", "8"), nil
}

// fortranInfo describes gfortran's types, for which the predefined datatypes are laid out.
func fortranInfo() *info.Info {
	in := infoOf("mpi_logical_size", "4", "mpi_integer_size", "4", "mpi_real_size", "4", "mpi_double_precision_size", "8")
	for _, name := range []string{
		"logical1", "logical2", "logical4", "logical8", "logical16", "integer1", "integer2", "integer4", "integer8", "integer16",
		"real2", "real4", "real8", "real16", "complex4", "complex8", "complex16", "complex32", "double_complex",
	} {
		check(in.Set("mpi_"+name+"_supported", "true"))
	}
	return in
}

func mpiAbiGetFortranInfo(*call) (*info.Info, error) { return fortranInfo(), nil }

// The library already knows its Fortran, so a program can only confirm what it knows.
func mpiAbiSetFortranInfo(_ *call, given *infoObject) error {
	for key, known := range fortranInfo().All() {
		if value, set := given.contents().Get(key); set && known != "true" && value != known {
			return fault.Failed(fault.ABI, "%s cannot be changed from %s to %s", key, known, value)
		}
	}
	return nil
}

// fortranBooleans gives gfortran's .TRUE. and .FALSE. on a little-endian machine.
func fortranBooleans(size int) (yes, no []byte) {
	if size < 1 || size > 16 || size&(size-1) != 0 {
		refuse(fault.Arg, "no LOGICAL has %d bytes", size)
	}
	yes, no = make([]byte, size), make([]byte, size)
	yes[0] = 1
	return yes, no
}

func mpiAbiGetFortranBooleans(_ *call, size int, yesOut, noOut address) (bool, error) {
	yes, no := fortranBooleans(size)
	copy(array[byte](yesOut, "logical_true", size), yes)
	copy(array[byte](noOut, "logical_false", size), no)
	return true, nil
}

func mpiAbiSetFortranBooleans(_ *call, size int, yesIn, noIn address) error {
	yes, no := fortranBooleans(size)
	if !bytes.Equal(array[byte](yesIn, "logical_true", size), yes) || !bytes.Equal(array[byte](noIn, "logical_false", size), no) {
		return fault.Failed(fault.ABI, "Fortran's .TRUE. and .FALSE. cannot be changed from 1 and 0")
	}
	return nil
}
