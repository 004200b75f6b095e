package trace

import "github.com/simrun-hpc/simrun/shm"

// The room for the latest events: of all ranks together, and the least and the most for one.
const (
	allRingsBytes = 8 << 20
	minRingBytes  = 512
	maxRingBytes  = 256 << 10
)

// keptNotes is how many races and warnings keep the events that led to them, however long the job goes on.
const keptNotes = 3

// A ring holds a rank's latest events, which are those that explain a finding.
type ring struct {
	at          shm.Offset
	size, added int
}

// recent is one rank's end of its rings.
type recent struct {
	store  *store
	record *rankRecord
	bytes  int

	ring   *ring // nil if the next event needs a new one
	events []event
	notes  int64 // that had been made when it began
}

func ringBytes(ranks int) int {
	bytes := maxRingBytes
	for bytes > minRingBytes && bytes*ranks > allRingsBytes {
		bytes /= 2
	}
	return bytes
}

func (r *recent) add(e event) {
	if r.ring == nil && !r.renew() {
		return
	}
	n := r.ring.added
	if last := &r.events[(n+len(r.events)-1)%len(r.events)]; n > 0 && e.kind == callEvent && last.repeatedBy(e) {
		last.value, last.size = e.value, last.size+1
		return
	}
	r.events[n%len(r.events)] = e
	r.ring.added++
}

func (r *recent) renew() bool {
	if r.store.header.tableBytes.Load() > MaxTableBytes/2 { // the totals come first
		return false
	}
	at, size := r.store.alloc(r.bytes), r.bytes/shm.SizeOf[event](1)
	if at != 0 {
		r.ring, r.events = add(r.store, &r.record.rings, ring{at: at, size: size}), shm.Slice[event](r.store.segment, at, size)
	}
	return at != 0
}

// keepIfNoted leaves the ring as it is once any rank has made a note.
func (r *recent) keepIfNoted() {
	if notes := min(r.store.header.noteCount.Load(), keptNotes); notes != r.notes {
		r.ring, r.notes = nil, notes
	}
}

// read gives the events in the order in which they were added.
func (r *ring) read(s *shm.Segment) (events []event) {
	all := shm.Slice[event](s, r.at, min(r.size, maxRingBytes))
	if r.added <= len(all) {
		return append(events, all[:r.added]...)
	}
	oldest := r.added % len(all)
	return append(append(events, all[oldest:]...), all[:oldest]...)
}
