package shm

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	maxSpans    = 1024 // the kernel's limit for one call
	stagingSize = 256 << 10
)

// ErrNotMapped is the error for a span that its process has not mapped, or not for that access.
var ErrNotMapped = errors.New("the memory is not mapped")

// directRefused is set once the system has refused this process direct access to another.
var directRefused atomic.Bool

// A Span is a stretch of some process's address space.
type Span struct {
	Address uintptr
	Size    int
}

// A Door, which lives in a segment, is the way into one process's private memory. The kernel does the
// copying where it is allowed to, and the client can name the process. Elsewhere a goroutine of that process
// does, whatever its program is doing.
type Door struct {
	thread          Word         // any that lives; the main one may have left
	namespace       pidNamespace // in which that number names it
	staging         Offset
	client          Mutex
	asked, answered Futex
	spans           int // in the staging area
	write, failed   bool
}

// A pidNamespace is one numbering of processes. In any other, as in another container, the same number
// means another process. The zero value is an unknown one.
type pidNamespace struct{ device, inode uint64 }

var ownNamespace = sync.OnceValue(findPIDNamespace)

// A staging area holds what a client asks of a door's owner.
type staging struct {
	spans [maxSpans]Span
	bytes [stagingSize - maxSpans*unsafe.Sizeof(Span{})]byte
}

// OpenDoor opens this process's memory, until it ends, to the other descendants of ancestor.
func (s *Segment) OpenDoor(d *Door, ancestor int) (err error) {
	if d.staging, err = s.AllocRaw(stagingSize); err != nil {
		return err
	}
	allowAccess(ancestor)
	d.namespace = ownNamespace()
	d.thread.Store(int64(threadID()))
	go s.serve(d)
	return nil
}

func (s *Segment) serve(d *Door) {
	runtime.LockOSThread()
	d.thread.Store(int64(threadID()))
	for {
		for served := d.answered.Load(); d.asked.Load() == served; {
			d.asked.Sleep(served, 0)
		}
		area := At[staging](s, d.staging)
		d.failed = copyOwn(area.bytes[:], area.spans[:d.spans], d.write) != nil
		d.answered.Advance()
		d.answered.Wake()
	}
}

func copyOwn(bytes []byte, spans []Span, write bool) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = ErrNotMapped
		}
	}()
	for _, span := range spans {
		if own := unsafe.Slice((*byte)(Address(span.Address)), span.Size); write {
			copy(own, bytes)
		} else {
			copy(bytes, own)
		}
		bytes = bytes[span.Size:]
	}
	return nil
}

// Read fills dst from spans behind a door, which is nil for this process. They must hold len(dst) bytes and none may be empty.
// It uses spans as scratch space.
func (s *Segment) Read(d *Door, dst []byte, spans []Span) error {
	return s.access(d, dst, spans, false)
}

// Write is the reverse of Read.
func (s *Segment) Write(d *Door, src []byte, spans []Span) error {
	return s.access(d, src, spans, true)
}

func (s *Segment) access(d *Door, local []byte, spans []Span, write bool) error {
	if d == nil {
		return copyOwn(local, spans, write)
	}
	for len(local) > 0 {
		moved, err := s.copySome(d, local, spans[:min(len(spans), maxSpans)], write)
		if err != nil {
			return err
		}
		local = local[moved:]
		for len(spans) > 0 && moved >= spans[0].Size {
			moved -= spans[0].Size
			spans = spans[1:]
		}
		if moved > 0 {
			spans[0] = Span{spans[0].Address + uintptr(moved), spans[0].Size - moved}
		}
	}
	return nil
}

func (s *Segment) copySome(d *Door, local []byte, spans []Span, write bool) (int, error) {
	if thread := int(d.thread.Load()); !directRefused.Load() && d.namespace == ownNamespace() && d.namespace != (pidNamespace{}) {
		moved, err := copyDirect(thread, local, spans, write)
		switch {
		case err == nil:
			return moved, nil
		case errors.Is(err, syscall.EFAULT):
			return 0, ErrNotMapped
		case errors.Is(err, syscall.ESRCH):
			return 0, err
		}
		directRefused.Store(true)
	}
	return s.askOwner(d, local, spans, write)
}

func (s *Segment) askOwner(d *Door, local []byte, spans []Span, write bool) (int, error) {
	area := At[staging](s, d.staging)
	d.client.Lock()
	defer d.client.Unlock()
	size, room := 0, min(len(local), len(area.bytes))
	for d.spans, d.write = 0, write; d.spans < len(spans) && size < room; d.spans++ {
		span := Span{spans[d.spans].Address, min(spans[d.spans].Size, room-size)}
		area.spans[d.spans], size = span, size+span.Size
	}
	if write {
		copy(area.bytes[:size], local)
	}
	before := d.answered.Load()
	d.asked.Advance()
	d.asked.Wake()
	for d.answered.Load() == before {
		d.answered.Sleep(before, 0)
	}
	if d.failed {
		return 0, ErrNotMapped
	}
	if !write {
		copy(local, area.bytes[:size])
	}
	return size, nil
}
