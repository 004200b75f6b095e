// Package check connects what listens to the engine. Each folder below it has one check, or one record of a run.
package check

import (
	"github.com/simrun-hpc/simrun/internal/check/files"
	"github.com/simrun-hpc/simrun/internal/check/memory"
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Listen starts what the job asks for, on a rank that has made no call yet.
func Listen(r *job.Rank, instrument race.Instrument, program memory.Program) {
	trace.Listen(r)
	memory.Listen(r, program) // before the race checker, which takes the reuse of a dead buffer for a race
	race.Listen(r, instrument)
	files.Listen(r)
}
