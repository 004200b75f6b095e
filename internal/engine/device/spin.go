package device

import (
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A thread that spins on memory never says that it waits, and its loop may as well be a long computation or
// have a bound. It counts as waiting only once that is proven: the stacks and shared memory of all spinning
// blocks have come back to the very same state twice, and the device's memory has not changed in between.
// Such a loop goes on for ever, unless a value that it reads changes.

const (
	firstLook = 16 // sweeps without a move before the first try at a proof
	maxPeriod = 64 // sweeps within which the state has to come back
)

type spinWatch struct {
	idle, nextLook int
	watching       bool
	sweeps         int // since watching began, or the state last came back
	returns        int
	state, memory  uint64
	asleep, stale  bool
	reads          map[unsafe.Pointer]read
}

type read struct {
	bytes int
	value uint64
}

func (s *spinWatch) reset() { *s = spinWatch{} }

// Watching reports whether the program should call Read, and give Spin a fingerprint.
func (k *Kernel) Watching() bool { return k.spin.watching }

// Read notes a value of up to 8 bytes that a thread has polled.
func (k *Kernel) Read(address unsafe.Pointer, bytes int, value uint64) {
	if _, known := k.spin.reads[address]; k.spin.watching && !known {
		k.spin.reads[address] = read{bytes, value}
	}
}

// Spin notes that a thread keeps polling. The fingerprint covers the block's stacks and shared memory, and
// changes with every effect that its threads have.
func (b *Block) Spin(thread int, pc uintptr, fingerprint uint64) {
	b.spinner = &wait{thread, Call{"spins", pc}, job.Until{Reason: func() job.Reason {
		return job.Reason{Detail: "on memory that does not change"}
	}}}
	b.fingerprint = fingerprint
}

// Peek reads up to 8 bytes that others may be writing.
func Peek(address unsafe.Pointer, bytes int) (value uint64) {
	if bytes == 8 && uintptr(address)%8 == 0 {
		return atomic.LoadUint64((*uint64)(address))
	}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&value)), bytes), unsafe.Slice((*byte)(address), bytes))
	return value
}

// lookAgain comes before a verdict. A loop may also read memory that is not watched, so any change wakes it.
func (s *spinWatch) lookAgain(d *Device) {
	if s.asleep && s.memory != d.digest() {
		s.stale = true
		d.rank.Changed()
	}
}

func (s *spinWatch) changed() bool {
	for address, r := range s.reads {
		if Peek(address, r.bytes) != r.value {
			return true
		}
	}
	return s.stale
}

// provenEndless is called after each sweep in which nothing moved.
func (s *spinWatch) provenEndless(k *Kernel) bool {
	s.idle++
	if !s.watching {
		if s.idle >= max(s.nextLook, firstLook) {
			*s = spinWatch{idle: s.idle, watching: true, reads: map[unsafe.Pointer]read{}}
		}
		return false
	}
	var state uint64
	for _, b := range k.resident {
		if b.spinner != nil {
			state = 31*state + b.fingerprint
		}
	}
	s.sweeps++
	switch {
	case s.returns == 0 && s.sweeps == 1:
		s.state = state
		return false
	case state != s.state && s.sweeps <= maxPeriod:
		return false
	case len(s.reads) == 0: // nothing would end the wait
	case state == s.state && s.returns == 0:
		s.returns, s.sweeps, s.memory = 1, 0, k.device.digest()
		return false
	case state == s.state && s.memory == k.device.digest():
		s.asleep = true
		return true
	}
	*s = spinWatch{idle: s.idle, nextLook: 4 * s.idle}
	return false
}
