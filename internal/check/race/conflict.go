package race

import (
	"cmp"
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// An access is being compared with a history.
type access struct {
	source
	spans     []span
	clock     Clock
	fenced    epoch
	unordered job.Order
	owner     job.ID
	// One of these is set, unless the rank accesses its own memory.
	transfer *job.Transfer
	mapping  *region
}

// conflicts is the rule: whether two accesses may not overlap unless one is known to have ended.
func conflicts(old, added *source, unordered job.Order) bool {
	overtakes := func() bool { return unordered&job.OrderOf(old.manner&writes != 0, added.manner&writes != 0) != 0 }
	switch either := old.manner | added.manner; {
	case old.manner&frees != 0:
		return added.isRemote()
	case either&writes == 0 || either&polls != 0 && either&signals != 0:
		return false
	case old.manner&added.manner&plain != 0:
		return old.rank != added.rank
	case old.atomicity == atomicity{} || added.atomicity == atomicity{}:
		return true
	case old.atomicity != added.atomicity: // ARMCI-MPI puts by accumulating bytes, and relies on the order
		return old.stream != added.stream || added.manner&inOrder == 0 || overtakes() || old.computes() && added.computes()
	case mixesOperations(old, added):
		return true
	default:
		return old.stream == added.stream && (old.manner|added.manner)&replaces != 0 && overtakes()
	}
}

func (s *source) isRemote() bool { return s.manner&(plain|local) == 0 }

// computes says whether an atomic writes something that depends on what was there.
func (s *source) computes() bool { return s.manner&(writes|replaces) == writes }

func (s *source) isRemoteSignal() bool { return s.isRemote() && s.manner&signals != 0 }

func mixesOperations(a, b *source) bool {
	return a.rank != b.rank && a.operation != b.operation && a.operation != 0 && b.operation != 0
}

type collision struct {
	source
	pending bool
	rule    *rule // unless nothing orders the two
	bytes   span
	by      laneRun
	near    []span // what it has touched around those bytes; nil if the two share none
}

// enter compares an access with its memory's history, and then remembers it if asked to.
func (c *Checker) enter(a *access, check, remember bool, done epoch) {
	if len(a.spans) == 0 {
		return
	}
	var collisions []collision
	h := c.history(a.owner)
	h.lock.Lock()
	if check {
		orderSuffices := c.cached == 0 && a.part.window == 0
		for at := h.first; at != 0; {
			r := shm.At[record](c.segment, at)
			if at = r.next; (r.manner|a.manner)&writes == 0 || orderSuffices && a.clock.knows(r.done) {
				continue
			}
			if found, collides := c.collide(r, a); collides {
				collisions = append(collisions, found)
			}
		}
	}
	if remember {
		c.remember(h, a.source, done, a.fenced, a.spans)
	}
	h.lock.Unlock()
	for _, old := range collisions {
		c.report(a, old)
	}
}

func (c *Checker) collide(r *record, a *access) (found collision, collides bool) {
	var broken *rule
	if a.clock.knows(r.done) || a.clock.knows(r.fenced) {
		if broken = c.visibility(r, a); broken == nil {
			return found, false
		}
	}
	if !r.polled && conflicts(&r.source, &a.source, a.unordered) {
		if bytes, shared := overlap(a.spans, c.spansOf(r)); shared {
			return collision{r.source, r.done.tick == 0, broken, bytes, c.runAt(r, bytes.start), around(c.spansOf(r), bytes)}, true
		}
	}
	if r.count > 0 && diverges(r, a) {
		return collision{source: r.source, bytes: c.spansOf(r)[0]}, true
	}
	return found, false
}

func (c *Checker) report(a *access, old collision) {
	if c.reported[[2]job.Site{old.site, a.site}] { // and not worth wording
		return
	}
	if old.near == nil {
		c.reportDivergence(a, old)
		return
	}
	j := c.rank.Job
	name, base := c.describe(a, old.bytes.start)
	bytes := fmt.Sprintf("bytes %d..%d", old.bytes.start-base, old.bytes.end-1-base)
	if base == 0 {
		bytes = finding.Count(int(old.bytes.end-old.bytes.start), "byte")
	}
	if old.manner&frees != 0 || a.manner&frees != 0 && old.isRemote() {
		c.reportFreed(name, old.source, a.source)
		return
	}
	c.File(old.site, a.site, func() *finding.Finding {
		var check string
		sides := []finding.Side{
			c.side(old.source, old.by, old.bytes.start, old.verb()+bytes), c.side(a.source, c.runOf(a.spans, after(a.spans, old.bytes.start)), old.bytes.start, a.verb()+bytes),
		}
		if old.manner&a.manner&local != 0 && (old.manner|a.manner)&plain == 0 && (j.Allowed("overlap") || j.Passes("overlap", sides...)) {
			check = "overlap" // which has named the same pair
		}
		if old.rule != nil {
			check = old.rule.check
		}
		return &finding.Finding{
			Check:    check,
			Headline: fmt.Sprintf("%s the same bytes of %s on %s", verbs(&old.source, &a.source), name, j.Name(a.owner)),
			Sides:    sides,
			Advice:   c.advice(old, &a.source),
			Clash:    clash(name+" on "+j.Name(a.owner), base, old.bytes, old.near, around(a.spans, old.bytes)),
		}
	})
}

// File reports a race, once for each pair of the user's stacks.
func (c *Checker) File(first, second job.Site, build func() *finding.Finding) {
	j, pair := c.rank.Job, [2]job.Site{first, second}
	if c.reported[pair] {
		return
	}
	if c.reported == nil {
		c.reported = map[[2]job.Site]bool{}
	}
	c.reported[pair] = true
	f := build()
	f.Kind, f.Check = finding.Race, cmp.Or(f.Check, string(finding.Race))
	if j.Allowed(string(finding.Race)) {
		f.Check = string(finding.Race) // which covers the narrower kinds
	}
	here, there := j.Side(c.rank.ID, first, "").Lines(), j.Side(c.rank.ID, second, "").Lines()
	if !j.Passes(f.Check, f.Sides...) && j.FirstRace(min(here, there)+" "+max(here, there)) {
		c.rank.Note(f)
	}
}

func (s *source) verb() string {
	switch {
	case s.manner&plain != 0:
		return "of "
	case s.manner&writes != 0:
		return "writes "
	default:
		return "reads "
	}
}

func verbs(a, b *source) string {
	who := "two ranks"
	if a.rank == b.rank {
		who = "two accesses by one rank"
	}
	if a.manner&b.manner&writes != 0 {
		return who + " write"
	}
	return who + " read and write"
}

func (c *Checker) advice(old collision, added *source) []string {
	onDevice := old.by.Kernel != 0 || c.actor().isDevice || c.actor().isStrand
	const complete = "a fence, flush, unlock or wait in MPI; a quiet or shmem_barrier_all in SHMEM"
	switch bothAtomic := old.atomicity != (atomicity{}) && added.atomicity != (atomicity{}); {
	case old.rule != nil:
		return old.rule.advice
	case bothAtomic && old.atomicity != added.atomicity:
		return []string{"Atomic operations exclude each other only if they have the same basic type and alignment.", "Use one type for these bytes."}
	case bothAtomic && mixesOperations(&old.source, added):
		return []string{"Concurrent accumulates are atomic only if they use the same operation, or MPI_NO_OP.", "Synchronize between the two operations."}
	case bothAtomic:
		return []string{"The window's hint accumulate_ordering lets the second overtake the first.", "Flush between them, or restore that order in the hint."}
	case old.manner&awaited != 0:
		return []string{"MPI_Win_complete ends a transfer only at its origin.", "The target must call MPI_Win_wait first."}
	case old.pending && old.by.Kernel != 0 && old.rank != added.rank && added.manner&writes == 0:
		return []string{
			"The first is not complete when the second begins. A fence or a quiet covers another wave's put only after the two have synchronized.",
			"Before the flag is sent, have all that put meet at __syncthreads, and then fence. Read the data only after a wait for the flag.",
		}
	case old.pending && old.manner&local != 0 && onDevice && old.by.Kernel == 0:
		return []string{
			"The first call owns its buffer until it is complete, and a stream's work may run at any time until it is waited for.",
			"Synchronize the stream before the call, or complete the call before the work is queued.",
		}
	case old.pending && old.manner&local != 0:
		return []string{"The first call owns its buffer until it is complete.", "Complete it first (" + complete + "), or use another buffer."}
	case old.pending && old.rank == added.rank:
		return []string{"Transfers may land in any order until they are complete.", "Complete the first before the second (" + complete + "). In SHMEM a fence orders two puts."}
	case old.pending:
		return []string{
			"The first is not complete when the second begins. A barrier or a message orders ranks, but completes nothing.",
			"Complete it (" + complete + ") and then synchronize, or make both atomic.",
		}
	case old.rank == added.rank && onDevice:
		return []string{"They are in different streams or waves, and nothing orders the two.", "Use one stream or an event, synchronize the stream, or within a kernel put a barrier between them."}
	case old.rank == added.rank:
		return []string{"They are in different threads, and nothing orders the two.", "Put a barrier or a lock between the threads."}
	case (old.manner|added.manner)&cached != 0:
		return []string{"Nothing orders the first before the second.", "Separate them with a fence or a lock, or with MPI_Win_sync, a barrier or message, and MPI_Win_sync again."}
	default:
		return []string{"Nothing orders the end of the first before the second.", "Separate them with a fence, a barrier, a message or a lock, or make both atomic."}
	}
}
