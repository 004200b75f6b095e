package gpu

import (
	"cmp"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
)

// A direction is a hipMemcpyKind.
type direction uint32

const (
	hostToHost direction = iota
	hostToDevice
	deviceToHost
	deviceToDevice
	anyDirection
)

// rows is the memory on one side of a copy.
type rows struct {
	base                 unsafe.Pointer
	pitch, width, height int
}

func row(base unsafe.Pointer, bytes int) rows { return rows{base, bytes, bytes, 1} }

func (r rows) empty() bool { return r.width == 0 || r.height == 0 }

func (r rows) row(i int) []byte { return unsafe.Slice((*byte)(unsafe.Add(r.base, i*r.pitch)), r.width) }

func (r rows) check() status {
	const addressSpace = 1 << 47
	switch {
	case r.empty():
		return success
	case r.base == nil || r.width < 0 || r.height < 0:
		return invalidValue
	case r.pitch < r.width:
		return invalidPitch
	case r.pitch > min(addressSpace, math.MaxInt/r.height):
		return invalidValue
	}
	if a, known := gpu.Find(r.base); known && a.Kind != device.Registered && (r.height-1)*r.pitch+r.width > a.Room(r.base) {
		return invalidValue
	}
	return success
}

// pageable reports ordinary host memory. A __device__ variable looks the same, and is known by the direction.
func (r rows) pageable(kind, onDevice direction) bool {
	_, known := gpu.Find(r.base)
	return !known && kind != onDevice && kind != deviceToDevice
}

func checkCopy(dst, src rows, kind direction) status {
	if kind > anyDirection {
		return invalidDirection
	}
	return cmp.Or(dst.check(), src.check())
}

func copyRows(dst, src rows) {
	touch(src, false)
	touch(dst, true)
	rank.Outside(func() {
		for i := 0; i < dst.height && dst.width > 0; i++ {
			copy(dst.row(i), src.row(i))
		}
	})
}

func (c *call) copy(stream handle, dst, src rows, kind direction) status {
	return onStream(stream, func(s *device.Stream) status {
		result := checkCopy(dst, src, kind)
		if result == success {
			s.Do(func() { copyRows(dst, src) })
		}
		return result
	})
}

// copyLater is done with pageable memory by the time it returns, as in HIP.
func (c *call) copyLater(stream handle, dst, src rows, kind direction) status {
	if dst.pageable(kind, hostToDevice) {
		return c.copy(stream, dst, src, kind)
	}
	return onStream(stream, func(s *device.Stream) status {
		if result := checkCopy(dst, src, kind); result != success || dst.empty() {
			return result
		}
		if src.pageable(kind, deviceToHost) {
			staged := rows{unsafe.Pointer(&make([]byte, src.width*src.height)[0]), src.width, src.width, src.height}
			copyRows(staged, src)
			src = staged
		}
		s.Enqueue(c.Call, func() { copyRows(dst, src) })
		return success
	})
}

func fillRows(dst rows, value, valueBytes int) {
	pattern := binary.LittleEndian.AppendUint32(nil, uint32(value))[:valueBytes]
	touch(dst, true)
	rank.Outside(func() {
		for i := 0; i < dst.height && dst.width > 0; i++ {
			row := dst.row(i)
			for filled := copy(row, pattern); filled < len(row); filled *= 2 {
				copy(row[filled:], row[:filled])
			}
		}
	})
}

func (c *call) fill(dst rows, value, valueBytes int) status {
	result := dst.check()
	if result == success {
		gpu.Null.Do(func() { fillRows(dst, value, valueBytes) })
	}
	return result
}

func (c *call) fillLater(stream handle, dst rows, value, valueBytes int) status {
	return onStream(stream, func(s *device.Stream) status {
		result := dst.check()
		if result == success {
			s.Enqueue(c.Call, func() { fillRows(dst, value, valueBytes) })
		}
		return result
	})
}
