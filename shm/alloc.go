package shm

import (
	"fmt"
	"math/bits"
)

// Blocks come in powers of two. The unused end of a large one is never touched, and so costs nothing.
const (
	minBlockBits = 6
	pageSize     = 4 << 10
	slabSize     = 64 << 10 // a multiple of every system's page size

	// Freed blocks of a slab or more go back to the system. A few stay, because a program that sends
	// large messages in a loop would otherwise fault every page in again.
	maxKeptBlock = 8 << 20
	maxKept      = 32 << 20
)

type heap struct {
	lock         Mutex
	small, large bump
	kept         Word
	classes      [positionBits + 1]freeList
}

type bump struct{ next, end Offset }

type freeList struct {
	lock  Mutex
	first Offset
	_     [48]byte // a cache line for each list
}

type freeBlock struct {
	next  Offset
	dirty bool
}

func classOf(size int) int { return max(minBlockBits, bits.Len(uint(max(size, 1)-1))) }

// Alloc returns size zeroed bytes, aligned to 64 bytes, and to a page from 4 KiB up.
func (s *Segment) Alloc(size int) (Offset, error) {
	at, dirty, err := s.take(size)
	if dirty {
		clear(Slice[byte](s, at, size))
	}
	return at, err
}

// AllocRaw is Alloc for bytes that the caller will overwrite.
func (s *Segment) AllocRaw(size int) (Offset, error) {
	at, _, err := s.take(size)
	return at, err
}

func (s *Segment) take(size int) (at Offset, dirty bool, err error) {
	if size < 0 || size > 1<<positionBits {
		return 0, false, fmt.Errorf("cannot allocate %d bytes of shared memory", size)
	}
	class := classOf(size)
	list := &s.header.heap.classes[class]
	list.lock.Lock()
	if at = list.first; at == 0 {
		list.lock.Unlock()
		at, err = s.carve(1 << class)
		return at, false, err
	}
	block := At[freeBlock](s, at)
	list.first, dirty = block.next, block.dirty
	list.lock.Unlock()
	*block = freeBlock{}
	if dirty && 1<<class >= slabSize {
		s.header.heap.kept.Add(-(1 << class))
	}
	return at, dirty, nil
}

// carve takes a block that was never used.
func (s *Segment) carve(size int) (Offset, error) {
	h := &s.header.heap
	h.lock.Lock()
	defer h.lock.Unlock()
	if size >= pageSize {
		return s.carveLarge(size)
	}
	if h.small.next+Offset(size) > h.small.end {
		slab, err := s.carveLarge(slabSize)
		if err != nil {
			return 0, err
		}
		h.small = bump{slab, slab + slabSize}
	}
	h.small.next += Offset(size)
	return h.small.next - Offset(size), nil
}

func (s *Segment) carveLarge(size int) (Offset, error) {
	if size >= pieceSize {
		return s.addPiece(size)
	}
	large := &s.header.heap.large
	at := Offset(roundUp(int(large.next), min(size, slabSize)))
	if at+Offset(size) > large.end {
		var err error
		if at, err = s.addPiece(pieceSize); err != nil {
			return 0, err
		}
		large.end = at + pieceSize
	}
	large.next = at + Offset(size)
	return at, nil
}

// Free takes back an allocation, given the size that was asked for. Any process may free it.
func (s *Segment) Free(at Offset, size int) {
	if s.isShown(at) {
		s.freeShown(at)
		return
	}
	h, class := &s.header.heap, classOf(size)
	dirty := true
	if blockSize := 1 << class; blockSize >= slabSize {
		if dirty = blockSize <= maxKeptBlock && h.kept.Load() < maxKept; dirty {
			h.kept.Add(int64(blockSize))
		} else {
			s.Discard(at, blockSize)
		}
	}
	list, block := &h.classes[class], At[freeBlock](s, at)
	list.lock.Lock()
	*block = freeBlock{list.first, dirty}
	list.first = at
	list.lock.Unlock()
}

// Untouched reports whether the page at an offset has been neither read nor written since it was allocated. It may fail to see that.
func (s *Segment) Untouched(at Offset) bool {
	return !s.isShown(at) && s.checkFile() == nil && isHole(s.file, s.FilePosition(at))
}

// Discard zeroes part of an allocation, and gives its whole pages back to the system.
func (s *Segment) Discard(at Offset, size int) {
	if s.isShown(at) || s.checkFile() != nil || punchHole(s.file, s.FilePosition(at), int64(size)) != nil {
		clear(Slice[byte](s, at, size))
	}
}
