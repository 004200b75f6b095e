package toolchain

// mpiLibrary is the C face of MPI, in the standard ABI.
var mpiLibrary = &Library{
	Name:    "mpi",
	Inputs:  []string{"internal/face/core/c", "internal/face/mpi/c", "internal/face/mpi/include"},
	Sonames: []string{"libmpi_abi.so.1"},
	Link:    []string{"-lmpi_abi"},
}

func init() { RegisterLibrary(mpiLibrary) }
