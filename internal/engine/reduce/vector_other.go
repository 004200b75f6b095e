//go:build !amd64

package reduce

import "github.com/simrun-hpc/simrun/internal/engine/datatype"

func kernelFor(uint32, *datatype.Type) kernel { return nil }
