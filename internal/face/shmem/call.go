// Package shmem binds the OpenSHMEM face to the engine.
//
// The table in gen names an operation for each family of C functions, and each operation is a
// method of call. Its result is the function's, if that has one.
package shmem

import (
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A function is what is particular to one C name.
type function struct { //c:shmem
	name        *byte
	nameLength  int32
	elementCode datatype.Code
	ElementSize uint8
}

// What the C face asks for on its own account.
const ( //c:shmem
	doGiveWay = operationCount + iota
	doWake
)

// What a function that can fail returns.
const (
	succeeded = 0
	failed    = 1
)

// A State is all that OpenSHMEM keeps for one rank.
type State struct {
	native      *bridge.Rank
	self        *symmetric.PE // from the first initialization on
	running     atomic.Bool
	teams       handleTable[symmetric.Team]
	contexts    handleTable[symmetric.Context]
	threadLevel int
	// initializations lets a library inside a program initialize and finalize too, as OpenSHMEM 1.6 does.
	initializations int
}

// NewState gives the state of a rank that has not initialized.
func NewState(native *bridge.Rank) *State { return &State{native: native} }

// A call is passed by value, since a pointer to it would move it to the heap.
type call struct {
	*State
	*arguments
}

// Serve runs one operation.
func (st *State) Serve(operation int, caller uintptr, args *bridge.Args) uint64 {
	c, r := call{st, (*arguments)(unsafe.Pointer(args))}, st.native.Join()
	if operation == doWake {
		r.Job.Touched(r.World.ID(c.pe))
		return 0
	}
	r.Enter(unsafe.String(c.function.name, c.function.nameLength), caller)
	result, err := c.run(r, operation)
	if err != nil {
		r.Fail(err)
	}
	r.Leave()
	return uint64(result)
}

func (c call) run(r *job.Rank, operation int) (int, error) {
	switch operation {
	case doGiveWay:
		r.Poll(func() bool { return false })
		return 0, nil
	case doInitialize, doStartPEs, doFinalize, doVersion, doVendor, doProfileControl:
	default:
		if !c.running.Load() {
			return 0, c.notRunning(r)
		}
	}
	return operations[operation](c)
}

func (st *State) notRunning(r *job.Rank) error {
	when := "before shmem_init"
	if st.self != nil {
		when = "after shmem_finalize"
	}
	return fault.New(fault.Other, "PE %d calls %s %s", r.Job.WorldRank(r.ID), r.CallName(), when)
}

// misuse words an error whose subject is the calling PE.
func (st *State) misuse(format string, args ...any) *fault.Error {
	r := st.native.Join()
	return fault.New(fault.Arg, "PE %d "+format, append([]any{r.Job.WorldRank(r.ID)}, args...)...)
}

func (c call) element() *datatype.Type { return datatype.ByCode(c.function.elementCode) }

// elements describes the call's number of elements at an address.
func (c call) elements(base unsafe.Pointer) datatype.Buffer {
	return datatype.Buffer{Base: base, Count: c.nelems, Type: c.element()}
}

// bits reads an element of up to 8 bytes.
func (c call) bits(element unsafe.Pointer) (bits uint64) {
	c.copyElement(unsafe.Pointer(&bits), element)
	return bits
}

func (c call) copyElement(to, from unsafe.Pointer) {
	size := c.element().Size()
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}

func (c call) mode() symmetric.Mode { return c.nonblocking == 0 }

func truth(b bool) int {
	if b {
		return 1
	}
	return 0
}
