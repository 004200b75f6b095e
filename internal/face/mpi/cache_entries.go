package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// An answerCache lets the C face repeat an answer without a call into Go. It is C's memory, laid out as
// in c/cache.h. What an entry points to is kept alive by its owner, who withdraws the entry first.
// A nil cache takes nothing.
type answerCache struct {
	epoch           uint64 // never 0 while in use
	wantsFrames     uint64
	pace            address
	eagerRing, idle address
	_               uint64 // C's own
	types           [256]cachedType
	windows         [64]cachedWindow
	layouts         [256]cachedLayout
	comms           [256]cachedComm
	routes          [256]cachedRoute
	targets         [1024]cachedTarget
	attributes      [1 << 15]cachedAttribute
}

type cachedType struct{ size, number uint8 }

type cachedWindow struct {
	handle handle
	access address
	slot   comm.BarrierSlot
}

type cachedLayout struct {
	handle, element handle
	strides         datatype.Strides
}

type cachedComm struct {
	handle               handle
	rank, size, topology int32
	address              comm.Address
	slot                 comm.BarrierSlot
}

type cachedRoute struct {
	caller uintptr
	dest   int
	route  comm.Route
}

type cachedTarget struct {
	window          handle
	epoch           uint64
	base            address
	size, unit      int
	atomics, fenced address
	rank            int

	word              handle
	wordDisplacements int
	wordIsLong        bool
	wordNumber        uint8
}

type cachedAttribute struct {
	object   handle
	key      int32
	kind     uint8
	settable bool
	value    address
}
