// Package files finds accesses of two ranks to the same bytes of a file, one a write, that MPI does not make consistent.
// It follows the race checker's clocks.
package files

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

type checker struct {
	rank    *job.Rank
	segment *shm.Segment
	settled map[pair]bool // reported, or passed over
}

// A pair is a kind of conflict between two places.
type pair struct {
	earlier, later job.Site
	flaw           flaw
}

// A handle is one rank's, on an open file.
type handle struct {
	history *history // nil if the job has too many files open
	name    string
	opening int64
	sees    job.Knowledge // as of its opening or its last sync
}

// Listen checks a rank that has clocks.
func Listen(r *job.Rank) {
	if r.Clocks == nil {
		return
	}
	c, on := &checker{rank: r, segment: r.Job.Segment, settled: map[pair]bool{}}, r.Watch()
	on.FileOpened.Listen(func(f job.File) {
		*job.Attached[handle](f.Handle) = handle{c.open(f), filepath.Base(f.Path), f.Opening, slices.Clone(r.Clocks.Known())}
	})
	on.FileSynced.Listen(func(attached *job.Attachments) {
		h := job.Attached[handle](attached)
		c.flush(h)
		h.sees = append(h.sees[:0], r.Clocks.Known()...)
	})
	on.FileClosing.Listen(func(attached *job.Attachments) {
		if h := job.Attached[handle](attached); h.history != nil {
			c.flush(h)
			h.history.handles.Add(-1)
		}
	})
	on.FileAccessed.Listen(c.accessed)
}

// flush lets others see the handle's writes, once they have learnt of this moment and synchronized in turn.
func (c *checker) flush(h *handle) {
	if h.history == nil {
		return
	}
	now := c.rank.Clocks.Now()
	h.history.lock.Lock()
	defer h.history.lock.Unlock()
	for a := range h.history.all(c.segment) {
		if a.rank == c.rank.ID && a.opening == h.opening && a.flushed.Tick == 0 {
			a.flushed = now
		}
	}
}

// A flaw is what is wrong with two accesses, if they overlap.
type flaw int

const (
	none     flaw = iota
	unsynced      // a write is followed by an access that need not see it
	benign        // they are unordered, but one reads or both write the same data
	clashing
)

func (h *handle) judge(old, next *access, known job.Knowledge) flaw {
	switch ordered := known.Has(old.moment); {
	case old.rank == next.rank, !old.write && !next.write, old.atomic && next.atomic && old.opening == next.opening, h.sees.Has(old.flushed):
		return none
	case ordered && (!old.write || old.atomic || next.atomic):
		return none
	case ordered:
		return unsynced
	case old.write != next.write || old.hull == next.hull && old.sum == next.sum:
		return benign
	}
	return clashing
}

type conflict struct {
	old   access
	bytes span
	flaw  flaw
}

func (c *checker) accessed(e job.FileAccess) {
	h := job.Attached[handle](e.Handle)
	spans, hull := spansOf(e.Runs)
	if h.history == nil || len(spans) == 0 {
		return
	}
	r := c.rank
	next := access{rank: r.ID, opening: h.opening, site: r.Site(), write: e.Write, atomic: e.Atomic, moment: r.Clocks.Now(), hull: hull}
	if e.Write {
		next.sum = checksum(e.Buffer)
	}
	c.store(&next, spans)
	var conflicts []conflict
	known := r.Clocks.Known()
	h.history.lock.Lock()
	for old := range h.history.all(c.segment) {
		if old.hull.start >= hull.end || old.hull.end <= hull.start {
			continue
		}
		if p := (pair{old.site, next.site, h.judge(old, &next, known)}); p.flaw != none && !c.settled[p] {
			if bytes, found := firstShared(old.spans(c.segment), spans); found {
				c.settled[p], conflicts = true, append(conflicts, conflict{*old, bytes, p.flaw})
			}
		}
	}
	h.history.add(c.segment, next)
	h.history.lock.Unlock()
	for _, found := range conflicts {
		c.report(h, &next, found)
	}
}

func (c *checker) report(h *handle, next *access, found conflict) {
	r, old := c.rank, &found.old
	// HDF5 and netCDF count on a POSIX file system, read past what they need, and let all ranks write one value.
	if found.flaw != clashing && (!r.IsUsersOwn(old.site) || !r.IsUsersOwn(next.site)) {
		return
	}
	bytes := fmt.Sprintf("bytes %d..%d", found.bytes.start, found.bytes.end-1)
	f := &finding.Finding{
		Kind: finding.Race, Check: "file",
		Sides:  []finding.Side{r.Job.Side(old.rank, old.site, bytes), r.Job.Side(next.rank, next.site, bytes)},
		Advice: []string{"Give each rank its own bytes, or put MPI_File_sync, MPI_Barrier and MPI_File_sync between the accesses, or use MPI_File_set_atomicity."},
	}
	switch {
	case found.flaw == unsynced:
		f.Check, f.Headline = "file-sync", fmt.Sprintf("a rank %s bytes of file %q that another has written, with no sync between them", verb(next), h.name)
		f.Advice = []string{"A barrier alone leaves the data in a node's cache. Call MPI_File_sync both before and after it, or close and reopen the file."}
	case old.write && next.write:
		f.Headline = fmt.Sprintf("two ranks write the same bytes of file %q", h.name)
	default:
		f.Headline = fmt.Sprintf("one rank reads bytes of file %q that another writes", h.name)
	}
	lines := []string{f.Sides[0].Lines(), f.Sides[1].Lines()}
	if slices.Sort(lines); r.Job.Passes(f.Check, f.Sides...) || !r.Job.FirstRace(fmt.Sprint("file", lines)) {
		return
	}
	r.Note(f)
}

func verb(a *access) string {
	if a.write {
		return "overwrites"
	}
	return "reads"
}
