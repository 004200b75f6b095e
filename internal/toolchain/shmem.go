package toolchain

// shmemLibrary is the C face of OpenSHMEM.
var shmemLibrary = &Library{
	Name:    "shmem",
	Inputs:  []string{"native/c/core", "native/c/shmem", "native/include/shmem.h", "native/include/pshmem.h"},
	Sonames: []string{"libsimrun_shmem.so.1"},
	Link:    []string{"-lsimrun_shmem"},
	Headers: []string{"shmem.h", "mpp/"},
}

func init() { RegisterLibrary(shmemLibrary) }
