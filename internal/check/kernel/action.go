package kernel

// An Act is what a thread of a kernel does.
type Act uint8

// The accesses come first. All but the first two are strong: another thread may wait on them.
const ( //c:runner ACT_
	Load Act = iota
	Store
	VolatileLoad
	VolatileStore
	AtomicLoad // or an atomic that has changed nothing
	AtomicWrite

	Hear     // an atomic has read Address
	Fence    // of a scope
	Barrier  // the block's has opened
	WaveSync // the lanes in Where, of the wave that begins with Thread, have synchronized
	WaveMeet // they have shuffled or voted, which promises nothing of their stores
	Allocate // by malloc or new, as is Free
	Free
	KeepUnset // a thread has copied the pattern to its stack
)

func (a Act) isStrong() bool   { return a >= VolatileLoad }
func (a Act) isAtomic() bool   { return a >= AtomicLoad }
func (a Act) isVolatile() bool { return a == VolatileLoad || a == VolatileStore }
func (a Act) writes() bool     { return a&1 != 0 }

// A Scope is the threads for which a fence or an atomic holds.
type Scope uint8

// The scopes, from the narrowest.
const ( //c:runner SCOPE_
	Wave Scope = iota
	Block
	Device
	System
)

// Marks are an action's Scope, and these.
type Marks uint8

// What the runner has noticed about an access.
const ( //c:runner MARK_
	scopeBits Marks = 3
	unset     Marks = 4  // it has loaded or stored the pattern of unset memory
	Silent    Marks = 8  // a store has left the value as it was
	compares  Marks = 16 // an atomic for which a plain load commonly looks ahead: a swap, a minimum, a maximum, an and or an or
	overheard Marks = 32 // a strong access that may synchronize with other streams or the host; a write is shown before it is made
)

// Pattern fills memory that nobody has set. As a float it is tiny, and no NaN, which arithmetic would pass on unchanged.
const Pattern uint32 = 0x0b9d0c87 //c:runner UNSET_

// An Action is one Act.
type Action struct { //c:runner
	Address uintptr
	Where   uint64 // for Program.Stack
	Size    uint32
	Thread  uint16
	Act     Act
	Marks   Marks
}

func (m Marks) scope() Scope { return Scope(m & scopeBits) }
