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

// unsettled lists the streams that a wait has to consider.
func (d *Device) unsettled() []*Stream {
	if !d.tracksOrder() {
		return d.busy
	}
	return d.everBusy
}
