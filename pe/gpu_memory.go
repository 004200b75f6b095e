package pe

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// A DeviceSlice is elements in a GPU's own memory. The host reaches them by copies, and kernels by [DeviceSlice.In].
type DeviceSlice[T any] struct {
	memory *deviceMemory
	data   []T
}

type deviceMemory struct {
	gpu   *GPU
	base  unsafe.Pointer // nil if it is empty
	freed bool
}

// DeviceAlloc gives count zeroed elements. It returns an error if the device has no room.
func DeviceAlloc[T any](g *GPU, count int) (DeviceSlice[T], error) {
	r := g.pe.rank
	defer r.Call("pe.DeviceAlloc").Leave()
	if count < 0 {
		r.Fail(fault.New(fault.Count, "the count is %d, but must not be negative", count))
	}
	size := typeOf[T](g.pe).Size()
	bytes := min(count, math.MaxInt/max(size, 1)) * size
	if err := g.device.Fits(bytes); err != nil {
		return DeviceSlice[T]{}, r.Refusal(err)
	}
	if bytes > r.Job.Capacity() {
		return DeviceSlice[T]{}, r.Refusal(fault.Failed(fault.NoMem, "the job can have less than %d bytes of memory", bytes))
	}
	d := DeviceSlice[T]{&deviceMemory{gpu: g}, make([]T, count)}
	if bytes > 0 {
		d.memory.base = unsafe.Pointer(&d.data[0])
		g.device.Track(device.Allocation{Base: d.memory.base, Bytes: bytes, Kind: device.Private})
	}
	return d, nil
}

// Len is the number of elements.
func (d DeviceSlice[T]) Len() int { return len(d.data) }

// Slice is d[from:to], and panics as that would.
func (d DeviceSlice[T]) Slice(from, to int) DeviceSlice[T] {
	return DeviceSlice[T]{d.memory, d.data[from:to:len(d.data)]}
}

// In gives the elements to a thread of a kernel on the same GPU.
func (d DeviceSlice[T]) In(t *Thread) []T {
	if err := d.memory.usableBy(t.pe.rank); err != nil {
		t.fail("pe.DeviceSlice.In", err)
	}
	return d.data
}

// Free waits for all the GPU's streams, and frees the whole allocation that d is a part of.
// It does nothing for the zero DeviceSlice.
func (d DeviceSlice[T]) Free() {
	m := d.memory
	if m == nil {
		return
	}
	r := m.gpu.pe.rank
	defer r.Call("pe.DeviceSlice.Free").Leave()
	r.Check(m.usableBy(r))
	m.gpu.device.Synchronize()
	m.gpu.device.Forget(m.base)
	m.freed = true
}

func (m *deviceMemory) usableBy(r *goface.Rank) error {
	switch {
	case m == nil:
		return nil
	case m.gpu.pe.rank != r:
		return fault.New(fault.Buffer, "the device memory is that of another PE's GPU")
	case m.freed:
		return fault.New(fault.Buffer, "the device memory was already freed")
	}
	return nil
}

// CopyToDevice queues a copy of source to the start of dest. Source must be left alone until it is done.
func CopyToDevice[T any](s *Stream, dest DeviceSlice[T], source []T) {
	defer s.pe.rank.Call("pe.CopyToDevice").Leave()
	enqueueCopy(s, dest, DeviceSlice[T]{data: source})
}

// CopyToHost queues a copy of source to the start of dest, which is filled only once that is done.
func CopyToHost[T any](s *Stream, dest []T, source DeviceSlice[T]) {
	defer s.pe.rank.Call("pe.CopyToHost").Leave()
	enqueueCopy(s, DeviceSlice[T]{data: dest}, source)
}

// CopyOnDevice queues a copy of source to the start of dest.
func CopyOnDevice[T any](s *Stream, dest, source DeviceSlice[T]) {
	defer s.pe.rank.Call("pe.CopyOnDevice").Leave()
	enqueueCopy(s, dest, source)
}

func enqueueCopy[T any](s *Stream, dest, source DeviceSlice[T]) {
	r := s.pe.rank
	r.Check(dest.memory.usableBy(r))
	r.Check(source.memory.usableBy(r))
	first(s.pe, dest.data, len(source.data), "destination")
	s.stream.Enqueue(s.pe.currentCall(), func() {
		announceCopy(r, source.data, false)
		announceCopy(r, dest.data[:len(source.data)], true)
		r.Outside(func() { copy(dest.data, source.data) })
	})
}

func announceCopy[T any](r *goface.Rank, data []T, write bool) {
	if r.On.Used.Heard() && len(data) > 0 {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), uintptr(len(data))*unsafe.Sizeof(data[0]))
		r.On.Used(job.Use{Site: r.Site(), Buffer: datatype.Bytes(bytes), Write: write})
	}
}
