package device

import (
	"fmt"
	"hash/maphash"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A Kind says where memory lies, and who may touch it.
type Kind int

// The kinds of memory.
const (
	Private    Kind = iota // on the device, and not for the host
	Managed                // for both
	Symmetric              // in the symmetric heap, which is on the device and for both
	Pinned                 // on the host, and for both
	Registered             // the same, but allocated by the program
)

// OnDevice reports whether memory of this kind counts against the device's.
func (k Kind) OnDevice() bool { return k <= Symmetric }

// An Allocation is memory that the device knows. The face that tracks it provides and frees the bytes.
type Allocation struct {
	Base    unsafe.Pointer
	Bytes   int
	Kind    Kind
	Ordinal int
	Site    job.Site // Track sets it
}

// Room is the number of bytes from p to the allocation's end.
func (a Allocation) Room(p unsafe.Pointer) int { return a.Bytes - int(uintptr(p)-uintptr(a.Base)) }

// FreeBytes is what is left of the device's memory.
func (d *Device) FreeBytes() int64 { return MemoryBytes - d.used }

// Fits refuses an allocation that is past the device's memory.
func (d *Device) Fits(bytes int) error {
	if bytes < 0 || int64(bytes) > d.FreeBytes() {
		return fmt.Errorf("%w: %d of its %d bytes are free", ErrNoMemory, d.FreeBytes(), MemoryBytes)
	}
	return nil
}

// Track makes an allocation known.
func (d *Device) Track(a Allocation) {
	a.Site = d.rank.Site()
	d.allocations.Insert(uintptr(a.Base), uintptr(a.Base)+uintptr(a.Bytes), a)
	if a.Kind.OnDevice() {
		d.used += int64(a.Bytes)
	}
	d.Tracked.Announce(a)
}

// Forget undoes Track for the allocation that starts at base, and reports whether there was one.
func (d *Device) Forget(base unsafe.Pointer) bool {
	a, found := d.allocations.Delete(uintptr(base))
	if !found {
		return false
	}
	if a.Kind.OnDevice() {
		d.used -= int64(a.Bytes)
	}
	d.Forgotten.Announce(a)
	return true
}

// Find gives the allocation that holds p.
func (d *Device) Find(p unsafe.Pointer) (Allocation, bool) {
	a, found := d.Before(p)
	return a, found && a.Room(p) > 0
}

// Before gives the last allocation that starts at p or below.
func (d *Device) Before(p unsafe.Pointer) (Allocation, bool) {
	if a := d.allocations.Floor(uintptr(p)); a != nil {
		return *a, true
	}
	return Allocation{}, false
}

// Allocations lists all that the device knows.
func (d *Device) Allocations() (all []Allocation) {
	for a := range d.allocations.Backward() {
		all = append(all, *a)
	}
	return all
}

// digestBytes bounds what digest reads of each allocation, since reading makes sparse memory real.
const digestBytes = 16 << 20

var digestSeed = maphash.MakeSeed()

// digest changes when a kernel writes to memory.
func (d *Device) digest() uint64 {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	for a := range d.allocations.Backward() {
		if a.Kind != Registered { // which the program may have freed
			_, _ = hash.Write(unsafe.Slice((*byte)(a.Base), min(a.Bytes, digestBytes)))
		}
	}
	return hash.Sum64()
}
