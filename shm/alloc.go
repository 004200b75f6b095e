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
	lock         Mutex
	dirty, clean Offset   // the first of each kind; a clean block has gone back to the system
	_            [40]byte // a cache line for each class
}

// A free block begins with the offset of the next.
func (s *Segment) push(list *freeList, first *Offset, at Offset) {
	next := At[Offset](s, at)
	list.lock.Lock()
	*next, *first = *first, at
	list.lock.Unlock()
}

func (s *Segment) pop(list *freeList, first *Offset) (at Offset) {
	list.lock.Lock()
	if at = *first; at != 0 {
		next := At[Offset](s, at)
		*first, *next = *next, 0
	}
	list.lock.Unlock()
	return at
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
	if at = s.pop(list, &list.dirty); at != 0 {
		if 1<<class >= slabSize {
			s.header.heap.kept.Add(-(1 << class))
		}
		return at, true, nil
	}
	if 1<<class >= slabSize {
		at = s.pop(list, &list.clean)
	}
	if at == 0 {
		at, err = s.carve(1 << class)
	}
	return at, false, err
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
	if blockSize := 1 << class; blockSize >= slabSize {
		if blockSize > maxKeptBlock || !s.makeRoomToKeep(class) {
			s.giveBack(at, class)
			return
		}
		h.kept.Add(int64(blockSize))
	}
	s.push(&h.classes[class], &h.classes[class].dirty, at)
}

// makeRoomToKeep gives back blocks of other sizes, which a program's earlier phase may have left for good.
func (s *Segment) makeRoomToKeep(class int) bool {
	h := &s.header.heap
	for other := classOf(maxKeptBlock); other >= classOf(slabSize) && h.kept.Load() >= maxKept; other-- {
		for list := &h.classes[other]; other != class && h.kept.Load() >= maxKept; {
			at := s.pop(list, &list.dirty)
			if at == 0 {
				break
			}
			h.kept.Add(-(1 << other))
			s.giveBack(at, other)
		}
	}
	return h.kept.Load() < maxKept
}

func (s *Segment) giveBack(at Offset, class int) {
	list := &s.header.heap.classes[class]
	s.Discard(at, 1<<class)
	s.push(list, &list.clean, at)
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
