package toolchain

import (
	"os"
	"path/filepath"
	"strings"
)

// mpichLibrary is the C face of MPI in MPICH's own ABI, under MPICH's name for it and under Debian's.
var mpichLibrary = &Library{
	Name: "mpich",
	Inputs: []string{
		"internal/toolchain/mpich.go", "internal/face/core/c", "internal/face/abi/c", "internal/face/core/places", "internal/face/mpi/c/call.h", "internal/face/mpi/include",
	},
	Needs:   []*Library{mpiLibrary},
	Sonames: []string{"libmpi.so.12", "libmpich.so.12"},
	// It is hundreds of tiny functions, which gain nothing from the slower optimiser. It reaches the
	// standard face only through dlsym.
	Flags: Flags{Compile: []string{"-O1"}, Link: []string{"-Wl,--no-as-needed"}},
	Build: buildMPICH,
}

func init() { RegisterLibrary(mpichLibrary) }

// buildMPICH leaves no name for -lmpi to find, since simrun's mpi.h is of the other ABI.
func buildMPICH(b *Build) error {
	if err := b.everySoname(); err != nil {
		return err
	}
	for _, soname := range b.Library.Sonames {
		if err := os.Remove(filepath.Join(b.Out, "lib", strings.TrimSuffix(soname, ".12"))); err != nil {
			return err
		}
	}
	return nil
}
