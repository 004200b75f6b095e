package toolchain

// mpiLibrary is the C face of MPI, in the standard ABI.
var mpiLibrary = &Library{
	Name:    "mpi",
	Inputs:  []string{"native/c/core", "native/c/mpi", "native/include/mpi.h"},
	Sonames: []string{"libmpi_abi.so.1"},
	Link:    []string{"-lmpi_abi"},
}

func init() { RegisterLibrary(mpiLibrary) }
