package shmem

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

func address(p unsafe.Pointer, err error) (int, error) { return int(uintptr(p)), err }

func (c call) allocate() (int, error) { return c.allocateWith(symmetric.Unset) }

func (c call) allocateZeroed() (int, error) { return c.allocateWith(symmetric.Zeroed) }

func (c call) allocateWith(contents symmetric.Contents) (int, error) {
	overflow, size := bits.Mul(uint(c.nelems), uint(c.size))
	if overflow != 0 {
		size = math.MaxInt
	}
	return address(c.self.Alloc(int(min(size, math.MaxInt)), c.alignment, contents))
}

func (c call) reallocate() (int, error) {
	return address(c.self.Realloc(c.ptr, int(min(uint(c.size), math.MaxInt))))
}

func (c call) release() (int, error) { return 0, c.self.Free(c.ptr) }

func (c call) addressAccessible() (int, error) {
	return truth(c.self.Reach(c.source, c.pe) != nil), nil
}

func (c call) pointer() (int, error) {
	team, err := c.teamOf(c.team)
	if team == nil {
		return 0, err
	}
	team.Mapped(c.source, c.pe)
	return address(team.Pointer(c.source, c.pe), nil)
}
