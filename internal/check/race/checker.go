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
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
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
	sharing

	regions ordered.Tree[region]
	copied  int // how many have a public copy
	// Filter, if set, is told which addresses the program's loads and stores matter for.
	Filter func(start, end uintptr, delta int)
	// BufferAccessed says when a call's access counts: a request's write once that is finished, and any other at once.
	BufferAccessed job.Event[BufferAccess]

	inFlight                []inFlightBuffer
	reported                map[[2]job.Site]bool
	streams                 uint64
	spans, exposed, private []span // scratch
	clock                   Clock  // scratch
}

type shared struct{ actors shm.Word }

// An Instrument is a face that can see a program's loads and stores. It reports whether this
// program was built to show them. That of a Go program is nil.
type Instrument func(*Checker) bool

// Listen checks a rank, if its job looks for races.
func Listen(r *job.Rank, instrument Instrument) {
	if !r.Job.Config.Race {
		return
	}
	c, on := &Checker{rank: r, segment: r.Job.Segment, shared: job.Shared[shared](r, job.RootChecks)}, r.Watch()
	r.Clocks, c.startsOf = c, map[int64][]uintptr{}
	on.Released.Listen(c.release)
	on.Acquired.Listen(c.acquire)
	on.Destroyed.Listen(c.empty)
	on.KeyReleased.Listen(c.releaseKey)
	on.KeyAcquired.Listen(c.acquireKey)
	on.FlagRead.Listen(c.flagRead)
	on.Exposed.Listen(c.exposedRegion)
	on.Withdrawn.Listen(c.withdrawn)
	on.Mapped.Listen(c.mapped)
	on.Unmapped.Listen(c.unmapped)
	on.Synced.Listen(c.synced)
	on.Freed.Listen(c.freed)
	on.Used.Listen(c.used)
	on.Matched.Listen(c.matched)
	on.Finished.Listen(c.finished)
	on.Abandoned.Listen(abandoned)
	on.Issued.Listen(c.issued)
	on.Requested.Listen(func(t *job.Transfer) { job.Attached[request](t.Request).transfer = t })
	on.Landing.Listen(c.landing)
	on.Landed.Listen(c.landed)
	on.Fenced.Listen(func(queue *job.Attachments) { c.eachStream(queue, (*stream).fence) })
	on.Overlooked.Listen(func(queue *job.Attachments) { c.eachStream(queue, (*stream).abandon) })
	on.Completed.Listen(func(e job.Completion) { c.eachStream(e.Queue, func(s *stream) { s.completed(e) }) })
	on.Granted.Listen(func(queue *job.Attachments) { c.streamOf(queue).granted() })
	on.Waited.Listen(c.waited)
	if instrument == nil {
		c.sayWhatIsUnseen("this is a Go program; go test -race and go run -race see those, in a run without this check or a seed")
	} else if !instrument(c) {
		c.sayWhatIsUnseen("the program was not compiled by simrun with -race")
		return // its threads all look alike
	}
	on.Serving.Listen(c.startStream)
}

func (c *Checker) sayWhatIsUnseen(why string) {
	j := c.rank.Job
	if !j.FirstTime("loads and stores") {
		return
	}
	_, _ = fmt.Fprintln(j.Stderr, &finding.Finding{
		Kind: finding.Warning, Headline: "-race checks calls and changed origin buffers, " + warn.Unseen + ": " + why,
	})
}
