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

const ( //c:hip_h
	hostToHost     direction = iota // = hipMemcpyHostToHost
	hostToDevice                    // = hipMemcpyHostToDevice
	deviceToHost                    // = hipMemcpyDeviceToHost
	deviceToDevice                  // = hipMemcpyDeviceToDevice
	anyDirection                    // = hipMemcpyDefault
)

// noSuchDevice is the direction of a copy between devices of which one does not exist.
const noSuchDevice = ^direction(0) - 1

func (c *call) between(one, other int) direction {
	if c.checkDevice(one) != success || c.checkDevice(other) != success {
		return noSuchDevice
	}
	return deviceToDevice
}

// rows is the memory on one side of a copy.
type rows struct {
	base                 unsafe.Pointer
	pitch, width, height int
}

func row(base unsafe.Pointer, bytes int) rows { return rows{base, bytes, bytes, 1} }

func (r rows) empty() bool { return r.width == 0 || r.height == 0 }

func (r rows) row(i int) []byte { return unsafe.Slice((*byte)(unsafe.Add(r.base, i*r.pitch)), r.width) }

func (st *State) checkRows(r rows) status {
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
	if a, known := st.gpu.Find(r.base); known && a.Kind != device.Registered && (r.height-1)*r.pitch+r.width > a.Room(r.base) {
		return invalidValue
	}
	return success
}

// pageable reports ordinary host memory. A __device__ variable looks the same, and is known by the direction.
func (st *State) pageable(r rows, kind, onDevice direction) bool {
	_, known := st.gpu.Find(r.base)
	return !known && kind != onDevice && kind != deviceToDevice
}

func (st *State) checkCopy(dst, src rows, kind direction) status {
	if kind == noSuchDevice {
		return invalidDevice
	}
	if kind > anyDirection {
		return invalidDirection
	}
	return cmp.Or(st.checkRows(dst), st.checkRows(src))
}

func (st *State) copyRows(dst, src rows) {
	st.outwaitKernels(src)
	st.touch(src, false)
	st.touch(dst, true)
	st.rank.Outside(func() {
		for i := 0; i < dst.height && dst.width > 0; i++ {
			copy(dst.row(i), src.row(i))
		}
	})
	for i := 0; i < dst.height && dst.width > 0 && st.beginsUnset(); i++ {
		st.checker.Copied(dst.row(i), src.row(i))
	}
}

func (c *call) copy(stream handle, dst, src rows, kind direction) status {
	return c.onLiveStream(stream, func(s *device.Stream) status {
		result := c.checkCopy(dst, src, kind)
		if result == success {
			s.Do(func() { c.copyRows(dst, src) })
		}
		return result
	})
}

// returnsEarly reports whether a copy or fill that names no stream is only queued, which the vendors allow for memory
// that the host cannot see. With nothing to wait for, hardware is all but sure to win a race with the host, and so it does in a plain run.
func (st *State) returnsEarly(sides ...rows) bool {
	for _, side := range sides {
		if a, known := st.gpu.Find(side.base); !known || a.Kind != device.Private {
			return false
		}
	}
	s, _ := st.findStream(nullStream)
	return !s.Idle() || st.rank.Job.Strict()
}

func (c *call) copySoon(dst, src rows, kind direction) status {
	if c.returnsEarly(dst, src) {
		return c.copyLater(nullStream, dst, src, kind)
	}
	return c.copy(nullStream, dst, src, kind)
}

// copyLater is done with pageable memory by the time it returns, unless it goes into a graph.
func (c *call) copyLater(stream handle, dst, src rows, kind direction) status {
	if s, _ := c.findStream(stream); s != nil && !s.Capturing() && c.pageable(dst, kind, hostToDevice) {
		return c.copy(stream, dst, src, kind)
	}
	return c.onStream(stream, func(s *device.Stream) status {
		if result := c.checkCopy(dst, src, kind); result != success || dst.empty() {
			return result
		}
		if !s.Capturing() && c.pageable(src, kind, deviceToHost) {
			staged := rows{unsafe.Pointer(&make([]byte, src.width*src.height)[0]), src.width, src.width, src.height}
			c.copyRows(staged, src)
			src = staged
		}
		if kind == hostToDevice || kind == deviceToDevice {
			c.noteVariable(dst)
		}
		if kind == deviceToHost || kind == deviceToDevice {
			c.noteVariable(src)
		}
		st := c.State
		s.Enqueue(c.Call, func() { st.copyRows(dst, src) })
		return success
	})
}

func (st *State) fillRows(dst rows, value, valueBytes int) {
	pattern := binary.LittleEndian.AppendUint32(nil, uint32(value))[:valueBytes]
	st.touch(dst, true)
	st.rank.Outside(func() {
		for i := 0; i < dst.height && dst.width > 0; i++ {
			row := dst.row(i)
			for filled := copy(row, pattern); filled < len(row); filled *= 2 {
				copy(row[filled:], row[:filled])
			}
		}
	})
}

func (c *call) fill(dst rows, value, valueBytes int) status {
	if c.returnsEarly(dst) {
		return c.fillLater(nullStream, dst, value, valueBytes)
	}
	return c.onLiveStream(nullStream, func(s *device.Stream) status {
		result := c.checkRows(dst)
		if result == success {
			s.Do(func() { c.fillRows(dst, value, valueBytes) })
		}
		return result
	})
}

func (c *call) fillLater(stream handle, dst rows, value, valueBytes int) status {
	return c.onStream(stream, func(s *device.Stream) status {
		result := c.checkRows(dst)
		if result == success {
			st := c.State
			s.Enqueue(c.Call, func() { st.fillRows(dst, value, valueBytes) })
		}
		return result
	})
}
