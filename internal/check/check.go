// Package check connects what listens to the engine. Each folder below it has one check, or one record of a run.
package check

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/check/trace"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Listen starts what the job asks for, on a rank that has made no call yet.
func Listen(r *job.Rank, instrument race.Instrument) {
	trace.Listen(r)
	race.Listen(r, instrument)
}
