// Package race finds conflicting accesses that nothing orders, whether or not they collided in this run.
//
// Each thread has a vector clock, which messages, collectives, locks and flags join. Each rank's memory
// has a history of accesses in the segment. An access ends at a tick of some clock: a load or store at
// once, a transfer when it is completed. A new access races with an old one that it overlaps unless its
// clock has seen that end. Wherever the checker must approximate, it errs towards missing a race.
package race

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A Checker is one rank's part in the search. Its methods run between the rank's Enter and Leave.
type Checker struct {
	rank    *job.Rank
	segment *shm.Segment
	shared  *shared
	threads
	polling

	regions []region // by address
	largest uint64   // the size of a region
	// Filter, if set, is told which addresses the program's loads and stores matter for.
	Filter func(start, end uintptr, delta int)

	lent                    []lentBuffer
	reported                map[[2]job.Site]bool
	streams                 uint64
	spans, exposed, private []span // scratch
	clock                   Clock  // scratch
}

type shared struct{ actors shm.Word }

// Instrument is set by a face that can see a program's loads and stores. It reports whether this
// program was built to show them.
var Instrument func(*Checker) bool

// Of gives the rank's checker, or nil if the job does not look for races.
func Of(r *job.Rank) *Checker {
	if !r.Job.Config.Race {
		return nil
	}
	if c, made := r.Checker.(*Checker); made {
		return c
	}
	c := &Checker{rank: r, segment: r.Job.Segment, shared: job.Shared[shared](r, job.RootRace)}
	r.Checker = c
	if Instrument == nil || !Instrument(c) {
		c.sayWhatIsUnseen()
	}
	return c
}

// Rank is the rank that is being checked.
func (c *Checker) Rank() *job.Rank { return c.rank }

func (c *Checker) sayWhatIsUnseen() {
	j := c.rank.Job
	if !j.FirstTime("loads and stores") {
		return
	}
	why := "the program was not compiled by simrun with -race"
	if Instrument == nil {
		why = "this is a Go program"
	}
	_, _ = fmt.Fprintln(j.Stderr, &finding.Finding{
		Kind: finding.Warning, Headline: "-race checks calls and changed origin buffers, but not plain loads and stores: " + why,
	})
}
