package device

import "unsafe"

// Under -race, whoever queues work, the stream that does it and whoever waits for it are ordered through
// two keys for each piece of work.
type key uint64

// queuedKey is for the queueing of the work that ends at the mark, and doneKey for its end.
func (m Mark) queuedKey() key { return key(uintptr(unsafe.Pointer(m.stream))) + 2*key(m.count) }

func (m Mark) doneKey() key { return m.queuedKey() + 1 }

func (d *Device) publish(k key) {
	if d.checker != nil {
		d.checker.ReleaseKey(uint64(k))
	}
}

func (d *Device) learn(k key) {
	if d.checker != nil {
		d.checker.AcquireKey(uint64(k))
	}
}

// Reached is Done for a caller that then relies on the work before the mark.
func (m Mark) Reached() bool {
	if m.stream != nil && m.Done() {
		m.stream.device.learn(m.doneKey())
	}
	return m.Done()
}

// unsettled lists the streams that a wait has to consider. To the checker, those whose work is over count too.
func (d *Device) unsettled() []*Stream {
	if d.checker == nil {
		return d.busy
	}
	return d.everBusy
}
