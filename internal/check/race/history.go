package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A history forgets its oldest records past these limits, and a record takes no more spans.
const (
	minRecords     = 256
	recordsPerRank = 4
	maxSpans       = 8192
	flagBuckets    = 127
)

// A history is the accesses to one rank's memory, newest first.
type history struct {
	lock  shm.Mutex
	first shm.Offset
	// flags holds the clocks of those who wrote single words, by address; wide those of larger atomics, and
	// bulk those of larger puts.
	flags      [flagBuckets]job.SyncVar
	wide, bulk job.SyncVar
}

// A manner is how memory is accessed.
type manner uint16

const (
	writes    manner = 1 << iota
	plain            // a load or store by the program
	local            // a buffer of the rank that made the call
	fetches          // done at the target once it is done at the origin
	unexposed        // where no other rank can reach
	replaces         // an atomic whose result depends on the order
	inOrder          // an atomic that follows its origin's earlier ones
	signals          // an atomic, or a put of one word, which a rank may poll for
	polls            // a load in a loop that waits for such a write
	frees            // gives the memory back, so that no transfer may ever follow
	cached           // through a pointer to another rank's part of a shared window
	awaited          // complete at its origin, and left to the target's MPI_Win_wait
)

// An atomicity is equal for atomic accesses that may overlap. It is zero for all others.
type atomicity struct {
	size, phase uint8
	float       bool
}

// A source is what accesses must share to be kept in one record.
type source struct {
	rank      job.ID
	site      job.Site
	stream    uint64 // what will complete it, or 0
	target    job.ID // of the transfer
	manner    manner
	atomicity atomicity
	operation uint32 // as in job.Transfer
	part      part
}

type record struct {
	source
	next                 shm.Offset
	issued, done, fenced epoch
	met                  epoch // when its write reached the other copy of its part
	spans                shm.Offset
	count, room          int
	polled               bool // a store that some rank has been waiting for
	by                   laneRuns
}

func (c *Checker) history(owner job.ID) *history {
	return job.Behind[history](c.rank, c.rank.Job.History(owner))
}

func (c *Checker) spansOf(r *record) []span {
	return shm.Slice[span](c.segment, r.spans, r.room)[:r.count]
}

// each visits the records of a locked history, and drops those for which keep is false.
func (c *Checker) each(h *history, keep func(*record) bool) {
	for link := &h.first; *link != 0; {
		at := *link
		r := shm.At[record](c.segment, at)
		if keep(r) {
			link = &r.next
			continue
		}
		*link = r.next
		c.freeSpans(r)
		c.freeRuns(r)
		c.segment.Free(at, shm.SizeOf[record](1))
	}
}

func (c *Checker) freeSpans(r *record) {
	if r.room > 0 {
		c.segment.Free(r.spans, shm.SizeOf[span](r.room))
	}
}

// add puts spans into a record, as many as fit.
func (c *Checker) add(r *record, spans []span) {
	if needed := min(r.count+len(spans)+1, maxSpans); needed > r.room {
		room := min(max(needed, 2*r.room), maxSpans)
		at := c.rank.AllocRaw(shm.SizeOf[span](room))
		copy(shm.Slice[span](c.segment, at, room), c.spansOf(r))
		c.freeSpans(r)
		r.spans, r.room = at, room
	}
	list := c.spansOf(r)
	if len(list) == 0 {
		r.count = copy(list[:r.room], spans)
		return
	}
	for i := 0; i < len(spans) && len(list) < r.room; i++ {
		list = with(list, spans[i])
	}
	r.count = len(list)
}

// remember adds an access to a locked history. One that is done replaces earlier ones from the same
// source that it covers: whatever would race with those races with it, at the same two lines.
func (c *Checker) remember(h *history, from source, done, fenced epoch, spans []span) {
	var into *record
	room := max(minRecords, recordsPerRank*c.rank.Job.Config.Size)
	c.each(h, func(r *record) bool {
		if r.site == from.site && r.source == from { // the first is quicker, and mostly false
			if r.done == done && r.fenced == fenced {
				into = r
				return true
			}
			if done.tick != 0 && r.done.tick != 0 && r.done.entry == done.entry && covers(spans, c.spansOf(r)) {
				return false
			}
		}
		room--
		return room > 0 && r.count > 0
	})
	if into == nil {
		at := c.rank.Alloc(shm.SizeOf[record](1))
		into = shm.At[record](c.segment, at)
		into.source, into.done, into.fenced, into.next, h.first = from, done, fenced, h.first, at
	}
	into.issued = c.actor().now()
	c.add(into, spans)
	c.noteLanes(into, spans)
}

// compact merges a record that has just ended with older ones from its source.
func (c *Checker) compact(h *history, newer *record) {
	behind := false
	c.each(h, func(r *record) bool {
		if behind = behind || r == newer; !behind || r == newer || r.site != newer.site || r.source != newer.source {
			return true
		}
		if r.done == newer.done && (r.done.tick != 0 || r.fenced == newer.fenced) && (r.fenced.tick == 0) == (newer.fenced.tick == 0) {
			if r.count > newer.count { // add the shorter list to the longer
				r.spans, r.count, r.room, newer.spans, newer.count, newer.room = newer.spans, newer.count, newer.room, r.spans, r.count, r.room
			}
			c.add(newer, c.spansOf(r))
			if r.by.count > newer.by.count {
				r.by, newer.by = newer.by, r.by
			}
			for _, run := range c.runsOf(r) {
				c.addRun(newer, run)
			}
			newer.fenced = earlier(r.fenced, newer.fenced)
			return false
		}
		return r.done.entry != newer.done.entry || !covers(c.spansOf(newer), c.spansOf(r))
	})
}

func earlier(a, b epoch) epoch {
	if a.tick < b.tick {
		return a
	}
	return b
}

// forget removes bytes from the records that match.
func (c *Checker) forget(h *history, spans []span, matches func(*record) bool) {
	h.lock.Lock()
	defer h.lock.Unlock()
	c.each(h, func(r *record) bool {
		if matches(r) {
			for _, s := range spans {
				r.count = len(without(c.spansOf(r), s))
			}
		}
		return r.count > 0
	})
}
