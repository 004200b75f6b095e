package toolchain

import "github.com/simrun-hpc/simrun/internal/face/abi/table"

// mpiVersion is what build systems are told: the standard's, as in mpi.h, since simrun's own would mean nothing to them.
const mpiVersion = "5.0.0"

// mpiLibrary is the C face of MPI, in the standard ABI.
var mpiLibrary = &Library{
	Name:    "mpi",
	Inputs:  []string{"internal/face/core/c", "internal/face/mpi/c", "internal/face/mpi/include"},
	ABI:     table.Standard,
	Sonames: []string{"libmpi_abi.so.1"},
	Link:    []string{"-lmpi_abi"},
}

func init() { RegisterLibrary(mpiLibrary) }
