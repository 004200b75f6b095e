package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A stream is accesses that are completed together: those of a window, a SHMEM context or a request.
type stream struct {
	checker *Checker
	id      uint64
	targets []job.ID // with something to complete, sorted
	// fences holds the first fence since each target's last transfer. Until its next one the
	// fence means nothing there, as it orders only the transfers to one target.
	fences     map[job.ID]epoch
	hasBuffers bool
	leading    bool  // the transfer being issued is fenced from the start, and none of the others
	settled    Clock // of the last thread to fence or complete the stream
	postponed  []postponedTransfer
	heir       *stream // of a strand's: the queue's own
}

// A postponedTransfer reaches its target only once its lock is granted.
type postponedTransfer struct {
	job.Transfer
	site job.Site
}

// started makes sure that a stream is ready for use.
func (c *Checker) started(s *stream) *stream {
	if s.checker == nil {
		c.streams++
		s.checker, s.id = c, c.streams<<24^uint64(c.rank.ID)*0x9e3779b97f4a7c15
	}
	return s
}

func (c *Checker) streamOf(queue *job.Attachments) *stream {
	return c.started(job.Attached[stream](queue))
}

// atTarget lists the positions that a transfer accesses, and counts them.
func (c *Checker) atTarget(t *job.Transfer) (spans []span, size int) {
	if size = t.Target.Size(); t.Result.Count == 0 {
		size = min(size, t.Origin.Size())
	}
	return c.runs(t.Target, size, positionOf(t.Place)+uint64(t.Displacement)), size
}

func (c *Checker) issued(t *job.Transfer) {
	s, site := c.issuer(t.Queue), c.rank.Site()
	s.leading = t.Leading
	use := func(b datatype.Buffer, write bool) {
		switch {
		case b.Count == 0:
		case t.Blocking:
			c.touchBuffer(site, b, b.Size(), write)
		default:
			s.beginUse(site, b, write, true, t.Place.Owner)
		}
	}
	use(t.Origin, false)
	use(t.Compare, false)
	if t.Postponed {
		job.Attached[signal](&t.Attachments) // for the copy to fill in
		s.postponed = append(s.postponed, postponedTransfer{*t, site})
	} else {
		s.issue(t, site)
	}
	use(t.Result, true)
}

func (s *stream) granted() {
	for _, t := range s.postponed {
		s.issue(&t.Transfer, t.site)
	}
	s.postponed = nil
}

func (s *stream) access(t *job.Transfer, site job.Site) access {
	c := s.checker
	a := access{
		source:    source{rank: c.rank.ID, site: site, stream: s.id, target: t.Place.Owner, manner: mannerOf(t.Writes), operation: t.Operation},
		unordered: t.Waived, owner: t.Place.Owner, fenced: s.fencedNow(),
		transfer: t,
	}
	spans, size := c.atTarget(t)
	a.spans = spans
	if t.Separate != 0 {
		a.part = part{t.Separate, positionOf(t.Place)}
	}
	if t.Result.Count > 0 {
		a.manner |= fetches
	}
	if t.Writes && (t.Atomic || size <= flagSize) {
		a.manner |= signals
	}
	if t.InOrder {
		a.manner |= inOrder
	}
	if t.Replaces {
		a.manner |= replaces
	}
	if t.Atomic && len(a.spans) > 0 {
		element := t.Target.Type.Element()
		size := uint64(max(element.Extent(), 1))
		a.atomicity = atomicity{uint8(size), uint8(a.spans[0].start % size), element.Kind() > datatype.Logical}
	}
	return a
}

// issue checks the remote side of a transfer.
func (s *stream) issue(t *job.Transfer, site job.Site) {
	c := s.checker
	actor, a, done := c.actor(), s.access(t, site), epoch{}
	if len(a.spans) == 0 {
		return
	}
	s.applyFence(a.owner)
	c.clock = c.outgoing(actor, c.clock)
	a.clock = c.clock
	if index, found := slices.BinarySearch(s.targets, a.owner); t.Blocking && a.manner&fetches != 0 {
		done = actor.now()
	} else if !found {
		s.targets = slices.Insert(s.targets, index, a.owner)
	}
	c.enter(&a, true, true, done)
	if !t.Atomic && !t.Writes {
		return
	}
	sig := job.Attached[signal](&t.Attachments)
	*sig = signal{
		actor: actor, owner: a.owner, bytes: span{a.spans[0].start, a.spans[len(a.spans)-1].end},
		observes: t.Atomic && a.manner&fetches != 0, from: a.source,
	}
	if t.Writes {
		sig.clock = slices.Clone(a.clock)
		actor.tick()
	}
}

func (s *stream) fencedNow() epoch {
	if s.leading {
		return s.checker.actor().fenced()
	}
	return epoch{}
}

// fence orders the stream's writes before what it issues later. It completes nothing.
func (s *stream) fence() {
	c := s.checker
	defer s.settle(s.isBusy())
	now := c.actor().fenced()
	if s.fences == nil {
		s.fences = map[job.ID]epoch{}
	}
	for _, target := range s.targets {
		if _, found := s.fences[target]; !found {
			s.fences[target] = now
		}
	}
	if s.hasBuffers {
		s.fenceIn(c.rank.ID, now)
		for i := range c.inFlight {
			if use := &c.inFlight[i]; use.stream == s.id && use.fenced.tick == 0 {
				use.fenced = now
			}
		}
	}
}

// applyFence comes before the next transfer to a target.
func (s *stream) applyFence(target job.ID) {
	for ; s != nil; s = s.heir {
		if at, found := s.fences[target]; found {
			delete(s.fences, target)
			s.fenceIn(target, at)
		}
	}
}

func (s *stream) fenceIn(owner job.ID, at epoch) {
	s.update(owner, func(r *record) bool {
		if r.fenced.tick != 0 || r.manner&fetches != 0 || r.manner&(local|writes) == local|writes {
			return false
		}
		r.fenced = at
		return true
	})
}

func (s *stream) completed(e job.Completion) {
	if e.Exposure == 0 {
		s.complete(e.Target, e.OriginOnly)
		return
	}
	s.complete(0, true)
	for _, owner := range s.targets {
		s.update(owner, func(r *record) bool {
			r.stream, r.manner = exposureID(e.Exposure), r.manner|awaited
			return true
		})
	}
	s.targets = s.targets[:0]
}

// exposureID names the stream of the transfers that await the end of their target's exposure of a window.
func exposureID(window int64) uint64 { return ^uint64(window) }

func (c *Checker) waited(window int64) {
	s, now := stream{checker: c, id: exposureID(window)}, c.actor().now()
	s.update(c.rank.ID, func(r *record) bool {
		r.done, r.stream, r.manner = now, 0, r.manner&^awaited
		return true
	})
}

// complete ends the accesses that concern a target, or every target for 0: all of them, or only
// those that are over once the origin's buffers are free.
func (s *stream) complete(target job.ID, originOnly bool) {
	c := s.checker
	defer s.settle(s.isBusy())
	now := c.actor().now()
	due := func(r *source) bool { return target == 0 || r.target == target }
	complete := func(r *record) bool {
		if !due(&r.source) || originOnly && r.manner&(local|fetches) == 0 {
			return false
		}
		if r.done, r.stream = now, 0; r.manner&unexposed != 0 {
			r.count = 0 // the memory may be freed and reused, with no order that could be seen
		}
		return true
	}
	s.targets = slices.DeleteFunc(s.targets, func(owner job.ID) bool {
		if target != 0 && owner != target {
			return false
		}
		s.update(owner, complete)
		return !originOnly
	})
	if s.hasBuffers {
		s.update(c.rank.ID, complete)
		s.hasBuffers = target != 0
		s.endUses(func(use *inFlightBuffer) bool { return due(&use.source) }, true)
	}
}

// settle orders the threads that share a stream, since one may have fenced or completed the accesses of the next.
func (s *stream) settle(wasBusy bool) {
	c := s.checker
	if len(c.actors) == 1 || s.heir != nil {
		return
	}
	if c.learn(s.settled); wasBusy || !c.actor().isStrand {
		s.settled = s.settled.joined(c.actor().clock)
		c.actor().tick()
	}
}

func (s *stream) isBusy() bool { return len(s.targets) > 0 || s.hasBuffers }

// abandon is complete for a request whose buffers the program may have reused, for all that is known.
func (s *stream) abandon() {
	s.endUses(func(*inFlightBuffer) bool { return true }, false)
	s.complete(0, false)
}

// completeOne ends one transfer at the origin.
func (s *stream) completeOne(t *job.Transfer) {
	c := s.checker
	for _, b := range [...]datatype.Buffer{t.Origin, t.Result} {
		addresses := c.addresses(b, b.Size())
		if len(addresses) == 0 {
			continue
		}
		hull := span{addresses[0].start, addresses[len(addresses)-1].end}
		s.endUses(func(use *inFlightBuffer) bool { return use.hull == hull }, true)
		exposed, private := c.divide(addresses)
		c.forget(c.history(c.rank.ID), slices.Concat(exposed, private), func(r *record) bool { return r.stream == s.id && r.manner&local != 0 })
	}
	if t.Result.Count > 0 {
		spans, _ := c.atTarget(t)
		c.forget(c.history(t.Place.Owner), spans, func(r *record) bool { return r.stream == s.id && r.manner&fetches != 0 })
	}
}

// update changes the stream's open records in one history. change reports whether it did.
func (s *stream) update(owner job.ID, change func(*record) bool) {
	c, h := s.checker, s.checker.history(owner)
	h.lock.Lock()
	defer h.lock.Unlock()
	for at := h.first; at != 0; {
		r := shm.At[record](c.segment, at)
		if r.stream == s.id && r.done.tick == 0 && change(r) && r.count > 0 {
			c.compact(h, r)
		}
		at = r.next
	}
}
