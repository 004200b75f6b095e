package gpu

import (
	"errors"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/fault"
	"golang.org/x/sys/unix"
)

// mappingGranule is what the vendors' virtual memory comes in.
const mappingGranule = 2 << 20

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// virtualMemory is memory whose pages and addresses the program gets apart, and joins itself.
type virtualMemory struct {
	pages    map[handle]*pages
	reserved map[unsafe.Pointer]int
	mappings map[unsafe.Pointer]*mapping
}

// pages are kept by a shared mapping of their own, which further mappings duplicate.
type pages struct {
	memory []byte
	users  int
}

type mapping struct {
	pages     handle
	memory    []byte         // the part of the pages that it shows
	symmetric unsafe.Pointer // where the heap shows it, while it is lent
}

func isGranular(bytes int) bool { return bytes > 0 && bytes%mappingGranule == 0 }

func refusalOf(err error) status {
	if err != nil {
		return outOfMemory
	}
	return success
}

// alias makes shared memory appear at another address too.
func alias(memory []byte, at unsafe.Pointer) error {
	_, err := unix.MremapPtr(unsafe.Pointer(&memory[0]), 0, at, uintptr(len(memory)), unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	return err
}

func reserveAt(base unsafe.Pointer, bytes, flags int) (unsafe.Pointer, error) {
	return unix.MmapPtr(-1, 0, base, uintptr(bytes), unix.PROT_NONE, flags|unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
}

func (c *call) granularity(bytes *int) status {
	*bytes = mappingGranule
	return success
}

func (c *call) createPages(result *handle, bytes int) status {
	if !isGranular(bytes) {
		return invalidValue
	}
	if c.gpu.Fits(bytes) != nil {
		return outOfMemory
	}
	memory, err := unix.Mmap(-1, 0, bytes, readWrite, unix.MAP_SHARED|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil {
		*result = c.newHandle()
		c.virtual.pages[*result] = &pages{memory, 1}
	}
	return refusalOf(err)
}

func (c *call) retainPages(result *handle, address unsafe.Pointer) status {
	a, found := c.gpu.Find(address)
	if !found || c.virtual.mappings[a.Base] == nil {
		return invalidValue
	}
	*result = c.virtual.mappings[a.Base].pages
	c.virtual.pages[*result].users++
	return success
}

func (c *call) releasePages(h handle) status {
	p := c.virtual.pages[h]
	if p == nil {
		return invalidValue
	}
	if p.users--; p.users > 0 {
		return success
	}
	delete(c.virtual.pages, h)
	return refusalOf(unix.Munmap(p.memory))
}

func (c *call) reserve(result *unsafe.Pointer, bytes, alignment int) status {
	if !isGranular(bytes) || alignment < 0 || alignment&(alignment-1) != 0 {
		return invalidValue
	}
	alignment = max(alignment, mappingGranule)
	base, err := reserveAt(nil, bytes+alignment, 0)
	if err != nil {
		return outOfMemory
	}
	before := -uintptr(base) & uintptr(alignment-1)
	*result = unsafe.Add(base, before)
	_ = unix.MunmapPtr(base, before) // which may be nothing
	_ = unix.MunmapPtr(unsafe.Add(*result, bytes), uintptr(alignment)-before)
	c.virtual.reserved[*result] = bytes
	return success
}

func (c *call) unreserve(base unsafe.Pointer, bytes int) status {
	last, found := c.gpu.Before(unsafe.Add(base, bytes-1))
	if bytes == 0 || c.virtual.reserved[base] != bytes || found && uintptr(last.Base) >= uintptr(base) {
		return invalidValue
	}
	delete(c.virtual.reserved, base)
	return refusalOf(unix.MunmapPtr(base, uintptr(bytes)))
}

func (v *virtualMemory) isReserved(address unsafe.Pointer, bytes int) bool {
	for base, size := range v.reserved {
		if bytes <= size && uintptr(address)-uintptr(base) <= uintptr(size-bytes) {
			return true
		}
	}
	return false
}

func (c *call) mapPages(base unsafe.Pointer, bytes, offset int, h handle) status {
	p := c.virtual.pages[h]
	if p == nil || !isGranular(bytes) || offset != 0 || bytes > len(p.memory) || !c.virtual.isReserved(base, bytes) {
		return invalidValue
	}
	if last, found := c.gpu.Before(unsafe.Add(base, bytes-1)); found && last.Room(base) > 0 {
		return invalidValue
	}
	if errors.Join(alias(p.memory[:bytes], base), unix.Mprotect(unsafe.Slice((*byte)(base), bytes), unix.PROT_NONE)) != nil {
		return invalidValue
	}
	p.users++
	c.virtual.mappings[base] = &mapping{pages: h, memory: p.memory[:bytes]}
	c.gpu.Track(device.Allocation{Base: base, Bytes: bytes, Kind: device.Registered, Ordinal: c.ordinal()})
	return success
}

// eachMapping visits the mappings that make up a range.
func (c *call) eachMapping(base unsafe.Pointer, bytes int, visit func(unsafe.Pointer, *mapping) error) status {
	for offset := 0; offset < bytes; {
		at := unsafe.Add(base, offset)
		m := c.virtual.mappings[at]
		if m == nil || len(m.memory) > bytes-offset || visit(at, m) != nil {
			return invalidValue
		}
		offset += len(m.memory)
	}
	return success
}

func (c *call) openPages(base unsafe.Pointer, bytes int) status {
	return c.eachMapping(base, bytes, func(at unsafe.Pointer, m *mapping) error {
		return unix.Mprotect(unsafe.Slice((*byte)(at), len(m.memory)), readWrite)
	})
}

func (c *call) unmapPages(base unsafe.Pointer, bytes int) status {
	return c.eachMapping(base, bytes, func(at unsafe.Pointer, m *mapping) error {
		delete(c.virtual.mappings, at)
		c.gpu.Forget(at)
		c.releasePages(m.pages)
		_, err := reserveAt(at, len(m.memory), unix.MAP_FIXED)
		return err
	})
}

// lendToHeap makes a mapping symmetric. Its contents move into the heap, whose pages then take its place.
func (c *call) lendToHeap(base unsafe.Pointer, bytes int) uint64 {
	m := c.virtual.mappings[base]
	if m == nil || len(m.memory) != bytes || m.symmetric != nil {
		c.fail(fault.New(fault.Buffer, "%s is passed memory that is not one whole mapping from cuMemMap, or is registered already", c.Name))
	}
	if m.symmetric = pointer(c.allocateAligned(mappingAlignment, bytes)); m.symmetric == nil {
		return 0
	}
	inHeap := unsafe.Slice((*byte)(m.symmetric), bytes)
	copy(inHeap, m.memory)
	c.check(alias(inHeap, base))
	c.check(c.self.World.Sync())
	return uint64(uintptr(m.symmetric))
}

// mappingAlignment is the largest page of any system.
const mappingAlignment = 64 << 10

func (c *call) takeFromHeap(symmetric unsafe.Pointer) uint64 {
	for base, m := range c.virtual.mappings {
		if m.symmetric == symmetric && symmetric != nil {
			c.check(c.pe().World.Barrier())
			copy(m.memory, unsafe.Slice((*byte)(symmetric), len(m.memory)))
			c.check(alias(m.memory, base))
			m.symmetric = nil
			return c.freeSymmetric(symmetric)
		}
	}
	return c.number(refused)
}
