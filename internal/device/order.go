package device

import "unsafe"

// Under -race, whoever queues work, the stream that does it and whoever waits for it are ordered through
// one key for each stream.

func (s *Stream) key() uint64 { return uint64(uintptr(unsafe.Pointer(s))) }

func (s *Stream) publish() {
	if c := s.device.checker; c != nil {
		c.ReleaseKey(s.key())
	}
}

func (s *Stream) learn() {
	if c := s.device.checker; c != nil {
		c.AcquireKey(s.key())
	}
}

// Reached is Done for a caller that then relies on the work before the mark.
func (m Mark) Reached() bool {
	if m.stream != nil && m.Done() {
		m.stream.learn()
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
