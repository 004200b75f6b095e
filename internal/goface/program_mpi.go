//go:build mpi

package goface

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/goface/libmpi"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// stopLimit is how long a rank that has stopped its test waits for the others, which may be waiting for it.
const stopLimit = 5 * time.Second

// AsProgram runs this process's rank of the launcher's job.
func AsProgram(s *Settings, body Body) *job.Failure {
	if failure := s.refuseForTests(); failure != nil {
		return failure
	}
	return asProcessOfProgram(func(env string) *job.Failure {
		program, err := os.Executable()
		if err != nil {
			return launch.CannotStart(err)
		}
		return OnLibrary(s, body, Part{Ranks: math.MaxInt, Spawn: job.Command{Program: program, Args: os.Args[1:], Env: []string{env}}})
	})
}

// A Part says how a process takes part in a job.
type Part struct {
	Ranks int // the launcher's first
	Spawn job.Command
	// A test has these. Outcome gives numbers, which become the greatest of all processes, and Log what has not been shown.
	Outcome func() []int64
	Log     func() []byte
}

// OnLibrary runs a job on the real library. Every process of the launcher calls it, and a failure ends them all.
func OnLibrary(s *Settings, body Body, part Part) *job.Failure {
	if !processBusy.CompareAndSwap(false, true) {
		return launch.CannotStart(errBusy)
	}
	defer processBusy.Store(false)
	j, err := job.Create(job.Config{Size: 1, NoDynamics: s.Config.NoDynamics})
	if err != nil {
		return launch.CannotStart(err)
	}
	defer j.Close()
	endpoint, err := libmpi.Join(part.Ranks)
	if err != nil {
		return launch.CannotStart(err)
	}
	if endpoint.World() != nil {
		g := &goroutines{host: host{spawn: part.Spawn}, body: body, connect: endpoint.Bind}
		if failure := g.run(j, s); failure != nil && failure.Finding != nil {
			if failure.Finding.Kind == finding.Timeout {
				failure.Finding.Sides = whereabouts(j.Name(endpoint.Rank.ID))
			}
			part.abort(failure.Status, failure.Finding)
		} else if failure != nil {
			defer time.AfterFunc(stopLimit, func() {
				part.abort(failure.Status, "simrun: error: a rank has stopped its test, and the others have not ended")
			}).Stop()
		}
		g.wait()
	}
	var outcome []int64
	if part.Outcome != nil {
		outcome = part.Outcome()
	}
	if err := endpoint.Close(outcome); err != nil {
		part.abort(1, "simrun: error: at the end of the job, "+err.Error())
	}
	return nil
}

// whereabouts asks Go's runtime, since a goroutine that is in the library answers no query.
func whereabouts(rank string) (sides []finding.Side) {
	_, all := otherGoroutines()
	for _, g := range all {
		if side, _ := g.side(rank); g.ofRank() {
			sides = append(sides, side)
		}
	}
	return sides
}

func (p *Part) abort(status int, report any) {
	var log []byte
	if p.Log != nil {
		log = p.Log()
	}
	fmt.Fprintf(os.Stderr, "%s%v\n", log, report)
	libmpi.Abort(status)
}
