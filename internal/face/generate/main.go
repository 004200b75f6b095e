// Command generate writes the generated files that are committed: Go, which has to compile as it stands, and the
// manual's lists of functions. All other generated sources are written when the libraries are built.
package main

//go:generate go run . ../../..

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	gpu "github.com/simrun-hpc/simrun/internal/face/gpu/gen"
	mpi "github.com/simrun-hpc/simrun/internal/face/mpi/gen"
	shmem "github.com/simrun-hpc/simrun/internal/face/shmem/gen"
)

func main() {
	for _, generate := range []func() (emit.Files, error){mpi.Committed, shmem.Committed, gpu.Committed} {
		files, err := generate()
		if err == nil {
			err = write(os.Args[1], files)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func write(root string, files emit.Files) (err error) {
	for path, file := range files {
		content := file.Bytes()
		if filepath.Ext(path) == ".go" {
			if content, err = format.Source(content); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		if err := os.WriteFile(filepath.Join(root, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
