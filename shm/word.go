package shm

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

// A Word is an atomic 64-bit integer. Unlike those of sync/atomic, it orders goroutines in the eyes
// of Go's race detector even when it lives in a segment.
type Word struct{ value atomic.Int64 }

// Load reads the word.
func (w *Word) Load() int64 {
	value := w.value.Load()
	Acquire(unsafe.Pointer(w))
	return value
}

// Store sets the word.
func (w *Word) Store(value int64) {
	Release(unsafe.Pointer(w))
	w.value.Store(value)
}

// Publish is a Store that later loads may overtake, which spares an x86 a locked instruction.
func (w *Word) Publish(value int64) {
	if runtime.GOARCH != "amd64" || detectsRaces {
		w.Store(value)
	} else {
		*(*int64)(unsafe.Pointer(w)) = value
	}
}

// Add returns the new value.
func (w *Word) Add(delta int64) int64 {
	Release(unsafe.Pointer(w))
	value := w.value.Add(delta)
	Acquire(unsafe.Pointer(w))
	return value
}

// Swap returns the old value.
func (w *Word) Swap(value int64) int64 {
	Release(unsafe.Pointer(w))
	old := w.value.Swap(value)
	Acquire(unsafe.Pointer(w))
	return old
}

// CompareAndSwap reports whether the word held old, and so was set.
func (w *Word) CompareAndSwap(old, value int64) bool {
	Release(unsafe.Pointer(w))
	swapped := w.value.CompareAndSwap(old, value)
	Acquire(unsafe.Pointer(w))
	return swapped
}

// A Mutex guards a short stretch of code that never waits for another rank. Zero is unlocked, one
// is locked.
type Mutex struct{ held Word }

// Lock takes the mutex.
func (m *Mutex) Lock() {
	if !m.held.CompareAndSwap(0, 1) {
		m.contend()
	}
}

func (m *Mutex) contend() {
	const spins, yields = 4000, 1000 // a yield costs microseconds
	for try := 0; m.held.Load() != 0 || !m.held.CompareAndSwap(0, 1); try++ {
		switch {
		case try > spins+yields:
			time.Sleep(time.Millisecond)
		case try > spins:
			runtime.Gosched()
			Yield()
		}
	}
}

// Unlock releases the mutex.
func (m *Mutex) Unlock() { m.held.Publish(0) }

// A Futex is a counter that threads of any process can sleep on.
type Futex struct{ value atomic.Uint32 }

// Load reads the counter.
func (f *Futex) Load() uint32 { return f.value.Load() }

// Advance adds one to the counter. It wakes nobody.
func (f *Futex) Advance() { f.value.Add(1) }
