// Package stored keeps strings of bytes and lists in a segment, for any of its processes to read.
package stored

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/simrun-hpc/simrun/shm"
)

// Bytes never change once they are stored.
type Bytes struct {
	at   shm.Offset
	size int
}

// Copy stores data.
func Copy(s *shm.Segment, data []byte) (Bytes, error) {
	at, err := s.AllocRaw(len(data))
	if err != nil {
		return Bytes{}, err
	}
	return Bytes{at, copy(shm.Slice[byte](s, at, len(data)), data)}, nil
}

// JSON stores a value that holds only strings and numbers.
func JSON(s *shm.Segment, value any) (Bytes, error) {
	data, _ := json.Marshal(value)
	return Copy(s, data)
}

// In gives the bytes, in place.
func (b Bytes) In(s *shm.Segment) []byte { return shm.Slice[byte](s, b.at, b.size) }

// A List only grows, and needs no lock. Zero is empty.
type List[T any] shm.Word

type node[T any] struct {
	next  shm.Offset
	value T
}

// Push adds a value, and gives its place in the segment.
func (l *List[T]) Push(s *shm.Segment, value T) (*T, error) {
	at, err := s.Alloc(shm.SizeOf[node[T]](1))
	if err != nil {
		return nil, err
	}
	head, n := (*shm.Word)(l), shm.At[node[T]](s, at)
	for n.value = value; ; {
		if n.next = shm.Offset(head.Load()); head.CompareAndSwap(int64(n.next), int64(at)) {
			return &n.value, nil
		}
	}
}

// All visits the values, newest first.
func (l *List[T]) All(s *shm.Segment) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for at := shm.Offset((*shm.Word)(l).Load()); at != 0; {
			n := shm.At[node[T]](s, at)
			if !yield(&n.value) {
				return
			}
			at = n.next
		}
	}
}

// InOrder gives the values, oldest first.
func (l *List[T]) InOrder(s *shm.Segment) []*T {
	values := slices.Collect(l.All(s))
	slices.Reverse(values)
	return values
}
