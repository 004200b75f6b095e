package symmetric

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// mapAt makes whole pages of the segment appear a second time, in place of what is at an address.
func mapAt(segment *shm.Segment, at shm.Offset, address uintptr, size int) error {
	_, err := unix.MmapPtr(int(segment.File().Fd()), segment.FilePosition(at), shm.Address(address), uintptr(size),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
	return mappingError(err)
}

// mapAligned is mapAt for any address with this alignment. The view is for unmap.
func mapAligned(segment *shm.Segment, at shm.Offset, size, alignment int) (view []byte, address uintptr, err error) {
	if view, err = unix.Mmap(-1, 0, size+alignment, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON); err != nil {
		return nil, 0, mappingError(err)
	}
	address = uintptr(roundUp(int(uintptr(unsafe.Pointer(&view[0]))), alignment))
	return view, address, mapAt(segment, at, address, size)
}

func unmap(view []byte) error {
	if view == nil {
		return nil
	}
	return mappingError(unix.Munmap(view))
}

func mappingError(err error) error {
	if err == nil {
		return nil
	}
	return fault.Failed(fault.NoMem, "cannot map symmetric memory: %v", err)
}
