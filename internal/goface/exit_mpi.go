//go:build mpi

package goface

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/goface/libmpi"
)

// A launcher wants MPI_Finalize, after which no further sim.Run could follow, so it must come as the process exits. Go runs none of
// C's exit handlers, and exports no way to add to its own. So the assembler is asked for their list, which fails to link if that is gone.
var exitHooks *[]exitHook

type exitHook struct {
	run          func()
	runOnFailure bool
}

// partingLimit is how long a process that exits early waits for the others to do so too. The launcher would end them, and lose their output.
const partingLimit = time.Second

func init() {
	limit := partingLimit
	*exitHooks = append(*exitHooks, exitHook{func() { libmpi.Finalize(limit) }, true}, exitHook{run: func() { // the last runs first
		if !processBusy.Load() {
			limit = 0
		}
	}})
}
