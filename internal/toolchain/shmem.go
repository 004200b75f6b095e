package toolchain

// shmemLibrary is the C face of OpenSHMEM.
var shmemLibrary = &Library{
	Name:    "shmem",
	Inputs:  []string{"internal/face/core/c", "internal/face/shmem/c", "internal/face/shmem/include"},
	Sonames: []string{"libsimrun_shmem.so.1"},
	Link:    []string{"-lsimrun_shmem"},
	Headers: []string{"shmem.h", "mpp/"},
}

func init() { RegisterLibrary(shmemLibrary) }
