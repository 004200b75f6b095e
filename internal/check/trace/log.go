package trace

import "github.com/simrun-hpc/simrun/shm"

// A rank takes room on the timeline in growing chunks, so that many quiet ranks leave some for busy ones.
const (
	firstChunkBytes = 512
	lastChunkBytes  = 64 << 10
)

// Past this many calls in a row from one line in which nothing happens, the rest share one slice.
// A loop that polls would otherwise fill the timeline at once.
const maxRepeats = 100

// A log is one rank's part of the timeline.
type log struct {
	store  *store
	record *rankRecord
	open   bool // the timeline is wanted, and has room

	chunk   *chunk
	events  []event // in the chunk
	bytes   int
	repeats int
}

func (l *log) addEvent(e event) {
	if len(l.events) == cap(l.events) && !l.grow() {
		return
	}
	l.events = append(l.events, e)
	l.chunk.used = len(l.events)
}

func (l *log) close() {
	if l.open {
		l.open, l.record.cut = false, l.record.last
	}
}

// addCall works on a log that has just closed too, so that a call is not missing around its events.
func (l *log) addCall(e event) {
	if n := len(l.events); n == 0 || !l.events[n-1].repeatedBy(e) {
		l.repeats = 0
	} else if l.repeats++; l.repeats >= maxRepeats {
		last := &l.events[n-1]
		last.value, last.size = e.value, last.size+1
		return
	}
	l.addEvent(e)
}

func (e *event) repeatedBy(next event) bool {
	const maxGap = 10_000 // nanoseconds of the program's own work that a shared slice may hide at a time
	return e.kind == callEvent && e.text == next.text && e.lane == next.lane && next.time-e.value < maxGap
}

func (l *log) grow() bool {
	l.bytes = min(max(2*l.bytes, firstChunkBytes), lastChunkBytes)
	if l.store.header.events.Load() >= MaxEvents {
		l.close()
		l.bytes = firstChunkBytes // for the calls that are under way
	}
	count := l.bytes / shm.SizeOf[event](1)
	at, err := l.store.segment.Alloc(l.bytes)
	if err != nil || l.store.full() {
		l.close()
		return false
	}
	l.store.header.events.Add(int64(count))
	l.chunk, l.events = add(l.store, &l.record.chunks, chunk{at: at}), shm.Slice[event](l.store.segment, at, count)[:0]
	return true
}
