package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
)

// An answerCache is all that the C face keeps for a rank, and says all that it may do without a call into Go. It is
// C's memory. An entry is empty if its handle or kind is zero, or its epoch is old.
// What it points to is kept alive by its owner until the entry is withdrawn. A nil cache takes nothing.
type answerCache struct { //c:mpi
	epoch       uint64  // targets of any other are void; never 0 while in use
	pace        address `c:"struct pace *"`
	eagerRing   address `c:"struct eager_ring *const *"` // this rank's
	idle        address `c:"const bool *"`               // Endpoint.Idle
	mail        address `c:"const int64_t *"`            // not 0 while transfers wait for the rank
	FlushesLeft int32   // C's own, as is the next
	Unfenced    uint32  // a target was written since the last flush
	types       [256]cachedType
	usedWindows [64]bool // entries that were ever filled, so that the rest need never be in memory
	usedComms   [256]bool
	usedPairs   bool
	windows     [64]cachedWindow
	pairs       [64]cachedPair
	layouts     [256]cachedLayout
	comms       [256]cachedComm
	routes      [256]cachedRoute
	targets     [1024]cachedTarget
	attributes  [1 << 15]cachedAttribute
}

// Only types without gaps have a size here.
type cachedType struct { //c:mpi
	size   uint8
	number datatype.Kind // Opaque, unless it is an integer or a float of 4 or 8 bytes
}

type cachedWindow struct { //c:mpi
	handle handle
	permit rma.FencePermit
}

// A cachedLayout is a committed type that is made of one predefined type.
type cachedLayout struct { //c:mpi
	handle, element handle
	strides         datatype.Strides
}

type cachedComm struct { //c:mpi
	handle               handle
	rank, size, topology int32
	address              comm.Address
	slot                 comm.BarrierSlot
}

// A cachedRoute is one call's way to one rank.
type cachedRoute struct { //c:mpi
	caller uintptr
	dest   int
	route  comm.Route
}

type cachedTarget struct { //c:mpi
	window handle
	epoch  uint64
	permit rma.Permit

	// The predefined type of the last operation if it has 4 or 8 bytes, and the displacements at which one fits.
	word              handle
	wordDisplacements int `c:"uint64_t"`
	wordIsLong        bool
	wordNumber        datatype.Kind
}

// A cachedPair is a key of an info object. C may replace the value, which Go then takes at its next look at the object.
type cachedPair struct { //c:mpi
	handle, owner     handle // the owner stays when the entry is withdrawn
	keyLength, length uint8
	changed           bool
	key               [45]byte
	value             [64]byte
}

type cachedAttribute struct { //c:mpi
	object   handle
	key      int32
	kind     uint8 // of the object
	settable bool
	value    address `c:"void **"`
}

// The kinds of handle that the cache knows.
const ofComm, ofDatatype, ofWindow = 1, 2, 7 //c:mpi
