// Package shm is the memory that ranks share: anonymous sparse segments, an allocator for them, atomic
// words and futexes that live in them, and access to the private memory of another process.
//
// It is the bottom layer of simrun. Programs that run under simrun do not need it.
package shm

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// An Offset names a byte of a segment, and means the same in every process. Zero is null.
// Adding to an Offset is valid within one allocation.
type Offset uint64

const (
	magic = 0x316e75726d6973 // "simrun1"

	// An Offset holds the number of a piece above these bits, and a position in the piece below.
	positionBits = 44
	maxPieces    = 1 << 14
	pieceSize    = 16 << 20
	rootOffset   = Offset((unsafe.Sizeof(header{}) + slabSize - 1) &^ (slabSize - 1))
)

type header struct {
	magic  uint64
	layout uint64
	heap   heap
	count  int64
	pieces [maxPieces]extent
}

// An extent is the part of the file that one piece maps.
type extent struct{ start, size int64 }

// A Segment is one sparse file without a name, mapped piece by piece as it is touched.
type Segment struct {
	file   *os.File
	opened os.FileInfo
	header *header
	mapped atomic.Pointer[[]mmap.MMap] // replaced whole, so that readers need no lock
	grow   sync.Mutex
	shown  shownData

	// Unmappable is called, and must not return, when a piece that another process allocated does
	// not fit in this one's address space.
	Unmappable func(error)
}

// Create makes a segment whose Root has room for rootSize bytes. Open accepts it only with the same
// layout number.
func Create(layout uint64, rootSize int) (*Segment, error) {
	file, err := anonymousFile()
	if err != nil {
		return nil, fmt.Errorf("cannot create shared memory: %w", err)
	}
	s := &Segment{file: file}
	s.opened, _ = file.Stat()
	if err = s.lengthen(pieceSize); err == nil {
		err = s.mapHeader()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create shared memory: %w", err), file.Close())
	}
	s.begin(layout, rootSize)
	return s, nil
}

func (s *Segment) begin(layout uint64, rootSize int) {
	s.header.magic, s.header.layout = magic, layout
	s.header.pieces[0], s.header.count = extent{0, pieceSize}, 1
	used := rootOffset + Offset(roundUp(rootSize, slabSize))
	s.header.heap.large = bump{next: used, end: pieceSize}
}

// Reset makes a segment that no other process has as Create did, and reports whether it could. That is
// quicker than a new one if little of it was touched.
func (s *Segment) Reset(rootSize int) bool {
	const mostTouched = 1 << 20
	if s.header.count != 1 {
		return false
	}
	layout, bytes := s.header.layout, (*s.mapped.Load())[0]
	touched, known := dataExtents(s.file, mostTouched)
	if !known {
		return false
	}
	for _, e := range touched {
		clear(bytes[e.start:][:e.size])
	}
	s.begin(layout, rootSize)
	return true
}

// Open maps the segment in a file inherited from its creator, and takes the file over.
func Open(file *os.File, layout uint64) (*Segment, error) {
	info, err := file.Stat()
	s := &Segment{file: file, opened: info}
	if err != nil || info.Size() < pieceSize {
		return nil, errors.New("the shared memory was not inherited; the program, or something that started it, closed its descriptor")
	}
	if err := s.mapHeader(); err != nil {
		return nil, fmt.Errorf("cannot map shared memory: %w", err)
	}
	if s.header.magic != magic || s.header.layout != layout {
		return nil, errors.Join(errors.New("the launcher and this process come from different builds of simrun"), s.Close())
	}
	return s, nil
}

// checkFile comes before each use of the descriptor, whose number a program may have taken for a file of its own.
func (s *Segment) checkFile() error {
	if now, err := s.file.Stat(); err != nil || !os.SameFile(now, s.opened) {
		return errors.New("the program has closed its descriptor")
	}
	return nil
}

func (s *Segment) lengthen(size int64) error {
	if limit := largestFile(); uint64(size) > limit {
		return fmt.Errorf("it is a file of %d KiB, and the limit is %d KiB (ulimit -f)", size>>10, limit>>10)
	}
	if err := s.checkFile(); err != nil {
		return err
	}
	return s.file.Truncate(size)
}

func (s *Segment) mapHeader() error {
	first, err := mmap.MapRegion(s.file, pieceSize, mmap.RDWR, 0, 0)
	if err != nil {
		return err
	}
	s.mapped.Store(&[]mmap.MMap{first})
	s.header = (*header)(unsafe.Pointer(&first[0]))
	return nil
}

// File is the file to hand to other processes.
func (s *Segment) File() *os.File { return s.file }

// FilePosition is where an offset lies in File, for a caller that maps it at an address of its own.
func (s *Segment) FilePosition(at Offset) int64 {
	return s.header.pieces[at>>positionBits].start + int64(at&(1<<positionBits-1))
}

// Root is the first, zeroed allocation.
func (s *Segment) Root() Offset { return rootOffset }

// Pointer is the address of an offset in this process. It holds until Close.
func (s *Segment) Pointer(at Offset) unsafe.Pointer {
	if at < pieceSize { // most records, without the cost of a call
		return unsafe.Add(unsafe.Pointer(s.header), at)
	}
	return s.pointerInPiece(at)
}

func (s *Segment) pointerInPiece(at Offset) unsafe.Pointer {
	pieces, index := *s.mapped.Load(), int(at>>positionBits)
	if index >= len(pieces) || pieces[index] == nil {
		if err := s.mapPiece(index); err != nil {
			if s.Unmappable != nil {
				s.Unmappable(err)
			}
			panic(err)
		}
		pieces = *s.mapped.Load()
	}
	return unsafe.Pointer(&pieces[index][at&(1<<positionBits-1)])
}

// Find gives the offset of size bytes at p, if they lie in the segment.
func (s *Segment) Find(p unsafe.Pointer, size int) (Offset, bool) {
	for index, piece := range *s.mapped.Load() {
		position := uintptr(p) - uintptr(unsafe.Pointer(unsafe.SliceData(piece)))
		if position < uintptr(len(piece)) && size <= len(piece)-int(position) {
			return Offset(index)<<positionBits | Offset(position), true
		}
	}
	return 0, false
}

func (s *Segment) mapPiece(index int) error {
	s.grow.Lock()
	defer s.grow.Unlock()
	pieces := slices.Clone(*s.mapped.Load())
	if index >= len(pieces) {
		pieces = append(pieces, make([]mmap.MMap, index+1-len(pieces))...)
	}
	if pieces[index] != nil {
		return nil
	}
	extent := s.header.pieces[index]
	var piece mmap.MMap
	err := s.checkFile()
	if err == nil {
		piece, err = mmap.MapRegion(s.file, int(extent.size), mmap.RDWR, 0, extent.start)
	}
	if err != nil {
		return fmt.Errorf("cannot map %d bytes of shared memory: %w", extent.size, err)
	}
	pieces[index] = piece
	s.mapped.Store(&pieces)
	return nil
}

// addPiece lengthens the file. The caller holds the heap's lock.
func (s *Segment) addPiece(size int) (Offset, error) {
	h := s.header
	if h.count == maxPieces {
		return 0, errors.New("the shared memory is full")
	}
	last := h.pieces[h.count-1]
	next := extent{last.start + last.size, int64(size)}
	if err := s.lengthen(next.start + next.size); err != nil {
		return 0, fmt.Errorf("cannot grow shared memory by %d bytes: %w", size, err)
	}
	h.pieces[h.count] = next
	if err := s.mapPiece(int(h.count)); err != nil {
		return 0, err
	}
	h.count++
	return Offset(h.count-1) << positionBits, nil
}

// Close unmaps the segment. Its memory is freed when the last process has closed it or ended.
func (s *Segment) Close() error {
	err := s.file.Close()
	pieces := *s.mapped.Swap(new([]mmap.MMap))
	for index, piece := range slices.Backward(pieces) { // the header is in the first
		if piece != nil && !s.isShown(Offset(index)<<positionBits) {
			err = errors.Join(err, piece.Unmap())
		}
	}
	return err
}

// At views the value at an offset. T must hold no pointers.
func At[T any](s *Segment, at Offset) *T { return (*T)(s.Pointer(at)) }

// Slice views count values at an offset. T must hold no pointers.
func Slice[T any](s *Segment, at Offset, count int) []T {
	if count == 0 {
		return nil
	}
	return unsafe.Slice(At[T](s, at), count)
}

// SizeOf is the size of count values of T.
func SizeOf[T any](count int) int { return count * int(unsafe.Sizeof(*new(T))) }

// Address makes a pointer of an address in this process, which must be of memory that is pinned or
// that Go does not manage.
func Address(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func roundUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }
