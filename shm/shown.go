package shm

import (
	"os"
	"slices"
	"unsafe"
)

// Data that Go's race detector is to see gets a piece of its own, in Go's heap and with no extent in the file.
type shownData struct {
	enabled bool
	spare   []int // pieces that were freed
}

// Beyond these, data goes unseen: the detector's memory is a multiple of what it sees.
const largestShown, mostShown = 256 << 20, maxPieces / 4

// ShowData lets Go's race detector see what AllocData gives from now on. No other process may have the segment.
func (s *Segment) ShowData(shown bool) { s.shown.enabled = shown && detectsRaces }

// AllocData is Alloc for memory that the program loads and stores.
func (s *Segment) AllocData(size int) (Offset, error) {
	if s.shown.enabled && size >= 0 && size <= largestShown {
		if at := s.addShown(size); at != 0 {
			return at, nil
		}
	}
	return s.Alloc(size)
}

func (s *Segment) addShown(size int) Offset {
	page, h := os.Getpagesize(), s.header
	room := make([]byte, size+page)
	h.heap.lock.Lock()
	defer h.heap.lock.Unlock()
	s.grow.Lock()
	defer s.grow.Unlock()
	pieces, index := slices.Clone(*s.mapped.Load()), int(h.count)
	switch spare := s.shown.spare; {
	case len(spare) > 0:
		index, s.shown.spare = spare[0], spare[1:]
	case index < mostShown:
		last := h.pieces[index-1]
		h.pieces[index], h.count, pieces = extent{start: last.start + last.size}, h.count+1, append(pieces, nil)
	default:
		return 0
	}
	pieces[index] = room[-uintptr(unsafe.Pointer(&room[0]))&uintptr(page-1):]
	s.mapped.Store(&pieces)
	return Offset(index) << positionBits
}

func (s *Segment) isShown(at Offset) bool {
	return detectsRaces && s.header.pieces[at>>positionBits].size == 0
}

func (s *Segment) freeShown(at Offset) {
	s.grow.Lock()
	defer s.grow.Unlock()
	s.shown.spare = append(s.shown.spare, int(at>>positionBits))
}
