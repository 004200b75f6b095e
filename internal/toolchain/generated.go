package toolchain

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun"
	abi "github.com/simrun-hpc/simrun/internal/face/abi/gen"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	core "github.com/simrun-hpc/simrun/internal/face/core/gen"
	fortran "github.com/simrun-hpc/simrun/internal/face/fortran/gen"
	gpu "github.com/simrun-hpc/simrun/internal/face/gpu/gen"
	java "github.com/simrun-hpc/simrun/internal/face/java/gen"
	mpi "github.com/simrun-hpc/simrun/internal/face/mpi/gen"
	shmem "github.com/simrun-hpc/simrun/internal/face/shmem/gen"
)

const faces = "internal/face/"

// generators write the sources that the repository does not hold, by their face's folder.
var generators = map[string]func() (emit.Files, error){
	"abi": sync.OnceValues(abi.Sources), "core": sync.OnceValues(core.Sources), "fortran": sync.OnceValues(fortran.Sources),
	"gpu": sync.OnceValues(gpu.Sources), "java": sync.OnceValues(java.Sources), "mpi": sync.OnceValues(mpi.Sources), "shmem": sync.OnceValues(shmem.Sources),
}

// readSources gives the files at or below the given paths, both written and generated.
func readSources(paths ...string) (sources, error) {
	found := sources{}
	for _, path := range paths {
		info, missing := fs.Stat(simrun.Sources, path)
		if missing == nil {
			if err := found.addEmbedded(path); err != nil {
				return nil, err
			}
		}
		face, _, _ := strings.Cut(strings.TrimPrefix(path, faces), "/")
		if generate := generators[face]; generate != nil && (missing != nil || info.IsDir()) {
			files, err := generate()
			if err != nil {
				return nil, fmt.Errorf("cannot generate %s: %w", path, err)
			}
			for name, text := range files {
				if isWithin(name, path) {
					found[name], missing = text.Bytes(), nil
				}
			}
		}
		if missing != nil {
			return nil, missing
		}
	}
	return found, nil
}
