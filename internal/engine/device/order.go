package device

// Whoever queues work, the stream that does it and whoever waits for it are ordered through
// two keys for each piece of work.
type key = uint64

// keysApart keeps the recent keys of different streams from meeting in a listener's table.
const keysApart = 1<<32 + 1531

// queuedKey is for the queueing of the work that ends at the mark, and doneKey for its end.
func (m Mark) queuedKey() key { return key(m.stream.number)*keysApart + 2*key(m.count) }

func (m Mark) doneKey() key { return m.queuedKey() + 1 }

func (d *Device) release(k key) { d.rank.On.KeyReleased.Announce(k) }
func (d *Device) acquire(k key) { d.rank.On.KeyAcquired.Announce(k) }

// tracksOrder reports whether work that is over still matters, for what it orders.
func (d *Device) tracksOrder() bool { return d.rank.On.KeyAcquired.Heard() }

// Reached is Done for a caller that then relies on the work before the mark.
func (m Mark) Reached() bool {
	if m.stream != nil && m.Done() {
		m.stream.device.acquire(m.doneKey())
	}
	return m.Done()
}

// A family is streams that are waited for together. All their work releases one more key, so that such a wait
// need not know those that are idle.
type family int

const everyStream family = 0

func streamsOn(ordinal int) family       { return family(1 + 2*ordinal) }
func blockingStreams(ordinal int) family { return family(2 + 2*ordinal) }

// past is a mark that has been reached, after all of the family's work that is over.
func (d *Device) past(f family) Mark { return Mark{stream: &Stream{device: d, number: ^int(f)}} }

func (s *Stream) isOf(f family) bool {
	return f == everyStream || f == streamsOn(s.Ordinal) || s.Blocking && f == blockingStreams(s.Ordinal)
}

func (s *Stream) releaseFamilies() {
	for _, f := range [...]family{everyStream, streamsOn(s.Ordinal), blockingStreams(s.Ordinal)} {
		if s.isOf(f) {
			s.device.release(s.device.past(f).doneKey())
		}
	}
}

// endsOf gives the marks after all of a family's work so far.
func (d *Device) endsOf(f family) (marks []Mark) {
	if d.tracksOrder() {
		marks = append(marks, d.past(f))
	}
	for _, s := range d.busy {
		if s.isOf(f) {
			marks = append(marks, s.End())
		}
	}
	return marks
}
