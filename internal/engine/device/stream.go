package device

import (
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// holdBack is how long work stays queued while the host neither waits nor polls. A GPU takes its time too,
// and a program that forgets to synchronize should see stale results on every run.
const holdBack = 20 * time.Millisecond

// A Stream does its work in order, apart from the host.
type Stream struct {
	Blocking bool // ordered with the null stream
	Ordinal  int

	capture      *capture // nil unless its work goes into a graph
	device       *Device
	number       int    // 0 for the null stream
	queue        []work // the first is under way
	issued, done int
	held         chan struct{} // closed to start early
}

type work struct {
	call  Call
	after []Mark
	run   func()
}

// A Mark is a point in a stream's work. The zero Mark has been reached.
type Mark struct {
	stream *Stream
	count  int
}

// Done reports whether the work before the mark is over.
func (m Mark) Done() bool { return m.stream == nil || m.stream.done >= m.count }

// Describe names the work that the stream is at.
func (m Mark) Describe() job.Reason { return job.Reason{Detail: "for " + m.stream.queue[0].call.Name} }

// Synchronize returns once the mark is reached.
func (m Mark) Synchronize() {
	if m.stream != nil {
		m.stream.device.await([]Mark{m})
	}
}

// NewStream makes a stream. It needs no freeing, and finishes its work even if it is dropped.
func (d *Device) NewStream(blocking bool) *Stream { return d.NewStreamOn(0, blocking) }

// NewStreamOn is NewStream for any ordinal.
func (d *Device) NewStreamOn(ordinal int, blocking bool) *Stream {
	d.streams++
	return &Stream{device: d, number: d.streams - 1, Blocking: blocking, Ordinal: ordinal}
}

// NullOf is the stream that is ordered with every blocking stream of an ordinal.
func (d *Device) NullOf(ordinal int) *Stream {
	if d.nulls[ordinal] == nil {
		d.nulls[ordinal] = d.NewStreamOn(ordinal, true)
	}
	return d.nulls[ordinal]
}

// Number tells the rank's streams apart.
func (s *Stream) Number() int { return s.number }

// End is the mark after all work so far.
func (s *Stream) End() Mark { return Mark{s, s.issued} }

// implied is the work that the next of this stream follows through the null stream.
func (s *Stream) implied() []Mark {
	switch null := s.device.nulls[s.Ordinal]; {
	case s == null:
		return s.device.endsOf(blockingStreams(s.Ordinal))
	case null != nil && null.issued > 0 && s.Blocking:
		return []Mark{null.End()}
	}
	return nil
}

// Idle reports whether new work would start at once.
func (s *Stream) Idle() bool { return len(s.queue) == 0 && allDone(s.implied()) }

func allDone(marks []Mark) bool {
	return !slices.ContainsFunc(marks, func(m Mark) bool { return !m.Done() })
}

// Enqueue adds work, which runs between the rank's Enter and Leave once the marks are reached. Nil only waits.
func (s *Stream) Enqueue(call Call, run func(), after ...Mark) {
	if s.Capturing() {
		s.capture.add(s, call, run, noNode)
		return
	}
	s.queue = append(s.queue, work{call, append(s.implied(), after...), run})
	s.issued++
	s.device.release(s.End().queuedKey())
	if len(s.queue) == 1 {
		held := make(chan struct{})
		if s.held = held; s.device.rank.TakesTurns() { // the schedule then says when it starts
			close(held)
			s.held = nil
		}
		s.device.busy = append(s.device.busy, s)
		s.device.spawn(func() { s.serve(held) })
	}
}

func (s *Stream) serve(held <-chan struct{}) {
	select {
	case <-held:
	case <-time.After(holdBack):
	}
	for s.runFirst() {
	}
}

// runFirst reports whether more work is queued.
func (s *Stream) runFirst() bool {
	d, r := s.device, s.device.rank
	r.Enter("", 0)
	defer r.Leave()
	w := s.queue[0]
	r.Rename(w.call.Name, w.call.PC)
	r.On.Serving.Announce(s.number)
	previous, own := Mark{s, s.done}, Mark{s, s.done + 1}
	d.acquire(previous.doneKey())
	d.acquire(own.queuedKey())
	d.await(w.after)
	r.On.StreamStarted.Announce(s.number)
	if d.starting = s; w.run != nil {
		w.run()
	}
	d.release(own.doneKey())
	s.releaseFamilies()
	s.queue[0] = work{}
	s.queue = s.queue[1:]
	s.done++
	r.Changed()
	if len(s.queue) == 0 {
		d.busy = slices.DeleteFunc(d.busy, func(other *Stream) bool { return other == s })
	}
	return len(s.queue) > 0
}

// Advance starts the work that is held back, since the rank has begun to wait or poll.
func (d *Device) Advance() {
	for _, s := range d.busy {
		if s.held != nil {
			close(s.held)
			s.held = nil
		}
	}
}

// Synchronize waits for the stream's work, and the null stream for that of all blocking streams.
func (s *Stream) Synchronize() { s.device.await(s.ends()) }

func (s *Stream) ends() []Mark {
	if s == s.device.nulls[s.Ordinal] {
		return s.implied()
	}
	return []Mark{s.End()}
}

// Query reports whether Synchronize would return at once.
func (s *Stream) Query() bool {
	marks := s.ends()
	done := s.device.rank.Poll(func() bool { return allDone(marks) })
	if done {
		s.device.await(marks)
	}
	return done
}

// Do runs work in the stream's order, but on the calling thread, which waits for its turn.
func (s *Stream) Do(run func()) {
	s.device.await(append(s.implied(), s.End()))
	run()
}

// Synchronize waits for all streams.
func (d *Device) Synchronize() { d.await(d.endsOf(everyStream)) }

// SynchronizeOn waits for the streams of one ordinal.
func (d *Device) SynchronizeOn(ordinal int) { d.await(d.endsOf(streamsOn(ordinal))) }

func (d *Device) await(marks []Mark) {
	for _, mark := range marks {
		if !mark.Reached() {
			d.rank.Wait(mark)
			d.acquire(mark.doneKey())
		}
	}
}

// An Event is a point in a stream, and the time at which the stream came to it.
type Event struct {
	Mark
	at *time.Time // each recording has its own, since an earlier one may still be queued

	capture *capture // if it was recorded into a graph
	node    int
}

// Record gives the event that follows the stream's work so far.
func (s *Stream) Record(call Call) Event {
	if s.Capturing() {
		return Event{capture: s.capture, node: s.capture.add(s, call, nil, noNode)}
	}
	at := time.Now()
	if !s.Idle() || s.device.tracksOrder() {
		s.Enqueue(call, func() { at = time.Now() })
	}
	return Event{Mark: s.End(), at: &at}
}

// Query reports whether the event is done.
func (e Event) Query() bool { return !e.Recorded() || e.stream.device.rank.Poll(e.Reached) }

// Recorded is false for the zero Event.
func (e Event) Recorded() bool { return e.at != nil }

// Since is the time between two events that are done.
func (e Event) Since(start Event) time.Duration { return e.at.Sub(*start.at) }

// Await holds the stream's later work until an event is done.
func (s *Stream) Await(call Call, e Event) {
	if e.Captured() {
		e.capture.add(s, call, nil, e.node)
	} else if !e.Reached() {
		s.Enqueue(call, nil, e.Mark)
	}
}
