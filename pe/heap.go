package pe

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// Alloc is collective, and gives each PE its copy of count new, zeroed, symmetric elements. All PEs must
// allocate and free alike, in the same order. It ends with a [PE.Barrier], unless count is 0.
// If the heap is full, it ends the job.
func Alloc[T any](p *PE, count int) []T {
	defer p.rank.Call("pe.Alloc").Leave()
	data, err := allocate[T](p, count)
	p.check(err)
	return data
}

// TryAlloc is an [Alloc] that returns an error, in every PE, if the heap is full.
func TryAlloc[T any](p *PE, count int) ([]T, error) {
	defer p.rank.Call("pe.TryAlloc").Leave()
	data, err := allocate[T](p, count)
	return data, p.rank.Refusal(err)
}

// New is an [Alloc] of one element, which lasts as long as the heap.
func New[T any](p *PE) *T {
	defer p.rank.Call("pe.New").Leave()
	data, err := allocate[T](p, 1)
	p.check(err)
	return &data[0]
}

func allocate[T any](p *PE, count int) ([]T, error) {
	size := typeOf[T](p).Size()
	switch {
	case count < 0:
		return nil, fault.New(fault.Count, "the count is %d, but must not be negative", count)
	case size == 0:
		return nil, fault.New(fault.Type, "the element type %T has no size", *new(T))
	case count == 0:
		return nil, nil
	}
	memory, err := p.engine.Alloc(min(count, math.MaxInt/size)*size, 0, symmetric.Zeroed)
	if memory != nil {
		return unsafe.Slice((*T)(memory), count), nil
	}
	if err == nil {
		err = fault.Failed(fault.NoMem, "the symmetric heap has no room for %d elements of %d bytes", count, size)
	}
	return nil, err
}

// Free is collective, and takes back a slice from [Alloc]. It begins with a [PE.Barrier], unless the slice is nil.
func Free[T any](p *PE, data []T) {
	defer p.rank.Call("pe.Free").Leave()
	p.check(p.engine.Free(unsafe.Pointer(unsafe.SliceData(data))))
}

// Remote gives another PE's copy of a symmetric slice, for plain loads and stores.
// It gives nil for a PE on another pretend node.
func Remote[T any](p *PE, data []T, pe int) []T {
	defer p.rank.QuickCall("pe.Remote").Leave()
	p.check(p.engine.World.CheckRemote(whole(p, data), pe))
	memory := p.engine.World.Pointer(unsafe.Pointer(unsafe.SliceData(data)), pe)
	if memory == nil {
		return nil
	}
	return unsafe.Slice((*T)(memory), len(data))
}
