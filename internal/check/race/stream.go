package race

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A Stream is accesses that are completed together: those of a window, a SHMEM context or a request.
type Stream struct {
	// Name words the memory at the targets.
	Name func() string
	// Leading makes an access fenced from the start, and none of the stream's others.
	Leading bool

	checker *Checker
	id      uint64
	targets []job.ID // with something to complete, sorted
	// fences holds the first fence since each target's last transfer. Until its next one the
	// fence means nothing there, as it orders only the transfers to one target.
	fences  map[job.ID]epoch
	lends   bool
	settled Clock // of the last thread to fence or complete the stream
}

// NewStream starts a stream.
func (c *Checker) NewStream() *Stream {
	c.streams++
	return &Stream{checker: c, id: c.streams<<24 ^ uint64(c.rank.ID)*0x9e3779b97f4a7c15, Name: func() string { return "symmetric memory" }}
}

// A Transfer is the remote side of a one-sided operation.
type Transfer struct {
	Place        job.Place
	Displacement int
	Data         datatype.Buffer // without a Base
	Size         int             // the bytes of Data that are accessed
	Writes       bool
	Fetches      bool
	Atomic       bool
	Replaces     bool
	Unordered    Order
	Operation    uint32 // atomics of two ranks conflict if theirs differ, unless one is 0
	Done         bool   // by the time that the call returns
}

func (t *Transfer) start() uint64 { return positionOf(t.Place) + uint64(t.Displacement) }

func (s *Stream) access(t *Transfer) access {
	c, base := s.checker, positionOf(t.Place)
	a := access{
		source: source{rank: c.rank.ID, site: c.rank.Site(), stream: s.id, target: t.Place.Owner, manner: mannerOf(t.Writes), operation: t.Operation},
		spans:  c.runs(t.Data, t.Size, t.start()), unordered: t.Unordered, owner: t.Place.Owner, fenced: s.fencedNow(),
		memory: func(uint64) (string, uint64) { return s.Name(), base },
	}
	if t.Fetches {
		a.manner |= fetches
	}
	if t.Writes && (t.Atomic || t.Size <= flagSize) {
		a.manner |= signals
	}
	if t.Replaces {
		a.manner |= replaces
	}
	if t.Atomic && len(a.spans) > 0 {
		element := t.Data.Type.Element()
		size := uint64(max(element.Extent(), 1))
		a.atomicity = atomicity{uint8(size), uint8(a.spans[0].start % size), element.Kind() > datatype.Logical}
	}
	return a
}

// Issue checks a transfer. The result, which may be nil, goes to Landing and Landed.
func (s *Stream) Issue(t *Transfer) *Signal {
	c := s.checker
	actor, a, done := c.actor(), s.access(t), epoch{}
	if len(a.spans) == 0 {
		return nil
	}
	if at, found := s.fences[a.owner]; found {
		delete(s.fences, a.owner)
		s.fenceIn(a.owner, at)
	}
	c.clock = c.outgoing(actor, c.clock)
	a.clock = c.clock
	if index, found := slices.BinarySearch(s.targets, a.owner); t.Done {
		done = actor.now()
	} else if !found {
		s.targets = slices.Insert(s.targets, index, a.owner)
	}
	c.enter(&a, true, true, done)
	if !t.Atomic && !t.Writes {
		return nil
	}
	signal := &Signal{
		actor: actor, owner: a.owner, bytes: span{a.spans[0].start, a.spans[len(a.spans)-1].end},
		observes: t.Atomic && t.Fetches, from: a.source,
	}
	if t.Writes {
		signal.clock = slices.Clone(a.clock)
		actor.tick()
	}
	return signal
}

func (s *Stream) fencedNow() epoch {
	if s.Leading {
		return s.checker.actor().fenced()
	}
	return epoch{}
}

// Fence orders the stream's writes before what it issues later. It completes nothing.
func (s *Stream) Fence() {
	c := s.checker
	defer s.settle()
	now := c.actor().fenced()
	if s.fences == nil {
		s.fences = map[job.ID]epoch{}
	}
	for _, target := range s.targets {
		if _, found := s.fences[target]; !found {
			s.fences[target] = now
		}
	}
	if s.lends {
		s.fenceIn(c.rank.ID, now)
		for i := range c.lent {
			if loan := &c.lent[i]; loan.stream == s.id && loan.fenced.tick == 0 {
				loan.fenced = now
			}
		}
	}
}

func (s *Stream) fenceIn(owner job.ID, at epoch) {
	s.update(owner, func(r *record) bool {
		if r.fenced.tick != 0 || r.manner&fetches != 0 || r.manner&(local|writes) == local|writes {
			return false
		}
		r.fenced = at
		return true
	})
}

// Complete ends the accesses that concern a target, or every target for 0: all of them, or only
// those that are over once the origin's buffers are free.
func (s *Stream) Complete(target job.ID, originOnly bool) {
	c := s.checker
	defer s.settle()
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
	if s.lends {
		s.update(c.rank.ID, complete)
		s.lends = target != 0
		s.takeBack(func(loan *lentBuffer) bool { return due(&loan.source) }, true)
	}
}

// settle orders the threads that share a stream, since one may have fenced or completed the accesses of the next.
func (s *Stream) settle() {
	if c := s.checker; len(c.actors) > 1 {
		c.Learn(s.settled)
		s.settled = s.settled.joined(c.actor().clock)
		c.actor().tick()
	}
}

// Abandon is Complete for a request whose buffers the program may have reused, for all that is known.
func (s *Stream) Abandon() {
	s.takeBack(func(*lentBuffer) bool { return true }, false)
	s.Complete(0, false)
}

// Return ends one transfer at the origin, given as it was issued.
func (s *Stream) Return(t *Transfer, buffers ...datatype.Buffer) {
	c := s.checker
	for _, b := range buffers {
		addresses := c.addresses(b, b.Size())
		if len(addresses) == 0 {
			continue
		}
		hull := span{addresses[0].start, addresses[len(addresses)-1].end}
		s.takeBack(func(loan *lentBuffer) bool { return loan.hull == hull }, true)
		exposed, private := c.divide(addresses)
		c.forget(c.history(c.rank.ID), slices.Concat(exposed, private), func(r *record) bool { return r.stream == s.id && r.manner&local != 0 })
	}
	if t.Fetches {
		c.forget(c.history(t.Place.Owner), c.runs(t.Data, t.Size, t.start()), func(r *record) bool { return r.stream == s.id && r.manner&fetches != 0 })
	}
}

// update changes the stream's open records in one history. change reports whether it did.
func (s *Stream) update(owner job.ID, change func(*record) bool) {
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
