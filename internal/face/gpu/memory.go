package gpu

import (
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/shm"
	"golang.org/x/sys/unix"
)

// Each allocation is followed by a page that faults, as long as that leaves the process enough mappings.
const maxGuarded = 8192

var mapped shm.Word

func mappedBytes(bytes int) uintptr {
	page := os.Getpagesize()
	return uintptr((bytes+page-1)/page*page + page)
}

func (c *call) allocate(result *unsafe.Pointer, bytes int, kind device.Kind) status {
	*result = nil
	if bytes == 0 {
		return success
	}
	if bytes < 0 || bytes > math.MaxInt/2 || kind.OnDevice() && c.gpu.Fits(bytes) != nil {
		return outOfMemory
	}
	flags := unix.MAP_PRIVATE | unix.MAP_ANON
	if kind.OnDevice() { // whose size is the device's business, not the machine's
		flags |= unix.MAP_NORESERVE
	}
	length := mappedBytes(bytes)
	base, err := unix.MmapPtr(-1, 0, nil, length, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return outOfMemory
	}
	if mapped.Add(1) <= maxGuarded {
		_ = unix.Mprotect(unsafe.Slice((*byte)(base), length)[int(length)-os.Getpagesize():], unix.PROT_NONE) // only an aid
	}
	a := device.Allocation{Base: base, Bytes: bytes, Kind: kind}
	if c.track(a); kind.OnDevice() && c.beginsUnset() {
		kernel.Fill(a)
	}
	*result = base
	return success
}

// allocateWithFlags gives fine-grained and uncached memory to the host too, as hardware does.
func (c *call) allocateWithFlags(result *unsafe.Pointer, bytes, flags int) status {
	if flags == 0 {
		return c.allocate(result, bytes, device.Private)
	}
	return c.allocate(result, bytes, device.Managed)
}

func (c *call) allocateOn(stream handle, result *unsafe.Pointer, bytes int) status {
	return c.onStream(stream, func(*device.Stream) status { return c.allocate(result, bytes, device.Private) })
}

// Each device has one pool, whose handle is its ordinal plus one. A pool keeps nothing back.
func (c *call) defaultPool(pool *handle, ordinal int) status {
	*pool = handle(ordinal + 1)
	return c.checkDevice(ordinal)
}

func (c *call) hintOnPool(pool handle) status {
	if c.checkDevice(int(pool)-1) != success {
		return invalidValue
	}
	return success
}

func (c *call) allocateFromPool(pool, stream handle, result *unsafe.Pointer, bytes int) status {
	if refusal := c.hintOnPool(pool); refusal != success {
		return refusal
	}
	return c.allocateOn(stream, result, bytes)
}

func (c *call) allocateRows(result *unsafe.Pointer, pitch *int, width, height int) status {
	const alignment = 256
	if width < 0 || height < 0 || width > math.MaxInt32 || height > math.MaxInt32 {
		return outOfMemory
	}
	*pitch = (width + alignment - 1) / alignment * alignment
	return c.allocate(result, *pitch*height, device.Private)
}

func (st *State) release(a device.Allocation) {
	if !st.forget(a) || a.Kind == device.Registered {
		return
	}
	if st.checker != nil { // a stale pointer should lead to nothing else
		_, _ = reserveAt(a.Base, int(mappedBytes(a.Bytes)), unix.MAP_FIXED)
		if st.quarantine = append(st.quarantine, a); len(st.quarantine) <= kernel.FreedKept {
			return
		}
		a, st.quarantine = st.quarantine[0], st.quarantine[1:]
	}
	mapped.Add(-1)
	_ = unix.MunmapPtr(a.Base, mappedBytes(a.Bytes)) // fails only for a range that was never mapped
}

// startingAt finds the allocation of one of these kinds that starts at base.
func (st *State) startingAt(base unsafe.Pointer, kinds ...device.Kind) (device.Allocation, bool) {
	a, found := st.gpu.Find(base)
	return a, found && a.Base == base && st.virtual.mappings[base] == nil && slices.Contains(kinds, a.Kind)
}

// releaseWhenIdle first waits for the whole device, as HIP does.
func (st *State) releaseWhenIdle(base unsafe.Pointer, kinds ...device.Kind) status {
	if base == nil {
		return success
	}
	a, found := st.startingAt(base, kinds...)
	if !found {
		return invalidValue
	}
	st.gpu.Synchronize()
	st.release(a)
	return success
}

func (c *call) free(base unsafe.Pointer) status {
	return c.releaseWhenIdle(base, device.Private, device.Managed, device.Pinned)
}

func (c *call) freePinned(base unsafe.Pointer) status { return c.releaseWhenIdle(base, device.Pinned) }

func (c *call) freeOn(stream handle, base unsafe.Pointer) status {
	return c.onStream(stream, func(s *device.Stream) status {
		if a, found := c.startingAt(base, device.Private); found {
			if st := c.State; !s.Capturing() { // a graph keeps its memory for the next launch
				s.Enqueue(c.Call, func() { st.release(a) })
			}
		} else if base != nil {
			return invalidValue
		}
		return success
	})
}

func (c *call) register(base unsafe.Pointer, bytes int) status {
	if base == nil || bytes <= 0 {
		return invalidValue
	}
	if _, known := c.gpu.Find(base); known {
		return alreadyRegistered
	}
	c.track(device.Allocation{Base: base, Bytes: bytes, Kind: device.Registered})
	return success
}

func (c *call) unregister(base unsafe.Pointer) status {
	if _, found := c.startingAt(base, device.Registered); !found {
		return notRegistered
	}
	return c.releaseWhenIdle(base, device.Registered)
}

func (c *call) devicePointer(result *unsafe.Pointer, onHost unsafe.Pointer) status {
	if _, known := c.gpu.Find(onHost); !known {
		return invalidValue
	}
	*result = onHost
	return success
}

func (c *call) memoryInfo(available, total *int) status {
	*available, *total = int(c.gpu.FreeBytes()), int(device.MemoryBytes)
	return success
}

const ( //c:hip_h
	hostMemory    = 1 // = hipMemoryTypeHost
	deviceMemory  = 2 // = hipMemoryTypeDevice
	managedMemory = 3 // = hipMemoryTypeManaged
)

type pointerAttributes struct { //c:hip_h =hipPointerAttribute_t
	memoryType int32   `c:"type"`
	ordinal    int32   `c:"device"`
	onDevice   uintptr `c:"devicePointer"`
	onHost     uintptr `c:"hostPointer"`
	managed    int32   `c:"isManaged"`
	_          uint32
}

func (c *call) pointerAttributes(result *pointerAttributes, p unsafe.Pointer) status {
	address := uintptr(p)
	switch a, known := c.gpu.Find(p); {
	case !known:
		*result = pointerAttributes{}
	case a.Kind == device.Managed:
		*result = pointerAttributes{memoryType: managedMemory, ordinal: int32(a.Ordinal), onDevice: address, onHost: address, managed: 1}
	case a.Kind.OnDevice():
		*result = pointerAttributes{memoryType: deviceMemory, ordinal: int32(a.Ordinal), onDevice: address}
	default:
		*result = pointerAttributes{memoryType: hostMemory, onDevice: address, onHost: address}
	}
	return success
}
