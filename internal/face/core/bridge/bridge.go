// Package bridge is what all native APIs share: the way in from C and back out, the rank that
// makes a call, and the places of the user's calls.
package bridge

import (
	"runtime/debug"
	"strings"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/face/core/loop"
	"github.com/simrun-hpc/simrun/shm"
)

// An API is a family of functions.
type API int

// The APIs.
const ( //c:core SIMRUN_
	Core API = iota
	MPI
	SHMEM
	HIP
	Fortran
	apiCount
)

// Args holds a call's arguments, a word each. Only as many words exist as the face passed.
type Args [16]uint64

// A Face holds one rank's state in an API.
type Face interface {
	// Serve runs one of the API's functions. It brackets its work with the rank's Enter and Leave, and
	// must not defer the Leave: a fault on the user's pointer is reported from inside the call.
	Serve(function int, caller uintptr, args *Args) uint64
}

// A Recoverer is a face whose Serve may panic to end a call with an error.
type Recoverer interface {
	Recover(cause any, args *Args) (result uint64, recovered bool)
}

// Register connects an API to the rank.
func (n *Rank) Register(api API, face Face) { n.faces[api] = face }

// askLocator is the caller in a language without return addresses.
const askLocator = 1 //c:core

// Dispatch runs a call from C.
func (n *Rank) Dispatch(api API, function int, caller uintptr, args *Args) (result uint64) {
	if !debug.SetPanicOnFault(true) {
		welcomeThread()
	}
	returned := false
	defer func() {
		if !returned {
			result = n.Recover(recover(), api, args)
		}
	}()
	result = n.faces[api].Serve(function, Caller(caller), args)
	returned = true
	return result
}

// Faces are for any number of calls on a thread that has made one through Dispatch. It must defer Recover.
func (n *Rank) Faces() *[apiCount]Face { return &n.faces }

// Recover gives the result of a call that has panicked, or else ends the job.
func (n *Rank) Recover(cause any, api API, args *Args) uint64 {
	if face, ok := n.faces[api].(Recoverer); ok {
		if result, recovered := face.Recover(cause, args); recovered {
			return result
		}
	}
	n.reportPanic(cause)
	return 0
}

// Caller is what a face takes for the word that C has passed.
func Caller(word uintptr) uintptr {
	if word == askLocator {
		return 0
	}
	return word
}

// The functions that any face may call.
const ( //c:core SIMRUN_
	setHelpers = iota
	setLocator
	watchForks
	wake
	migrate
	yieldWasSlow
	exitAlone
	yield
)

// The functions that the library itself calls. Any other only has the thread welcomed.
const ( //c:host
	DrainRaces = -2
	Outlive    = -3
)

// coreFace serves them.
type coreFace struct{ *Rank }

func (n coreFace) Serve(function int, _ uintptr, args *Args) uint64 {
	switch function {
	case setHelpers:
		moduleFinder, flush, unwinder = uintptr(args[0]), uintptr(args[1]), uintptr(args[2])
		heapHooks = (*heapLink)(shm.Address(uintptr(args[3])))
	case setLocator:
		locator = uintptr(args[0])
	case watchForks:
		go n.reportCallFromChild(uintptr(args[0]))
	case wake:
		n.rank.Job.Wake(job.ID(args[0]))
	case migrate:
		return uint64(n.rank.Pace().Migrate())
	case yieldWasSlow:
		n.rank.Pace().YieldWasSlow()
	case yield:
		n.rank.Job.Waits.Yield()
	case exitAlone:
		n.outwaitSpawned()
	case DrainRaces:
		n.Join().Aside(n.feed.drain)
	case Outlive:
		exitWithLastThread(uintptr(args[0]))
	}
	return 0
}

// The library sets these, so that this package needs no cgo.
var (
	// Trampoline and HelperTrampoline serve Call and CallHelper.
	Trampoline, HelperTrampoline func(function uintptr, args [6]uintptr) uintptr
	// Signals is the rank's.
	Signals wait.Signals
	// Prover is the rank's.
	Prover job.Prover
	// NewGuestProver makes that of a rank that is a goroutine.
	NewGuestProver func(*loop.Fiber) job.Prover
	// RaceHooks gives the hooks' struct link, which is nil in a program without them, and a C function
	// that a thread calls when it has collected much without making a call.
	RaceHooks func() (link unsafe.Pointer, drain uintptr)
)

// Call calls a C function with up to six integers or pointers. Convert a Go pointer to uintptr in the
// argument list itself, which keeps it alive and in place. The user's code must run in Rank.Outside.
//
//go:uintptrescapes
func Call(function uintptr, args ...uintptr) uintptr {
	var words [6]uintptr
	copy(words[:], args)
	return Trampoline(function, words)
}

// Call is the function Call for code that is the rank's own, such as a callback.
//
//go:uintptrescapes
func (n *Rank) Call(function uintptr, args ...uintptr) uintptr {
	var words [6]uintptr
	copy(words[:], args)
	return n.callAsRank(Trampoline, function, words)
}

func (n *Rank) callAsRank(inProcess func(uintptr, [6]uintptr) uintptr, function uintptr, words [6]uintptr) uintptr {
	if n.guest != nil {
		return n.guest.call(function, words)
	}
	return inProcess(function, words)
}

// CallHelper is Call for a function that makes no call. No signal handler runs in it, so the rank may be held.
//
//go:uintptrescapes
func CallHelper(function uintptr, args ...uintptr) uintptr {
	var words [6]uintptr
	copy(words[:], args)
	return HelperTrampoline(function, words)
}

// String copies a C string.
func String(p unsafe.Pointer) string { return strings.Clone(View(p)) }

// View is a C string in place. It must not be kept past the call.
func View(p unsafe.Pointer) string {
	// Bytes past the end are never read: they may be unmapped, or watched by valgrind.
	for length := 0; ; length += 4 {
		switch next := (*[4]byte)(unsafe.Add(p, length)); byte(0) {
		case next[0]:
			return unsafe.String((*byte)(p), length)
		case next[1]:
			return unsafe.String((*byte)(p), length+1)
		case next[2]:
			return unsafe.String((*byte)(p), length+2)
		case next[3]:
			return unsafe.String((*byte)(p), length+3)
		}
	}
}
