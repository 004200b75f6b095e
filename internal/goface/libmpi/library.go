//go:build mpi

// Package libmpi is the engine's communicators, windows and symmetric heap over again, as calls of a real MPI. It has just the
// methods that the typed API uses, with the engine's arguments and meanings, so their documentation is the engine's.
//
// Each process still has a job.Rank, alone in a job of its own. That brackets calls, lets goroutines take turns and words failures.
package libmpi

// #cgo LDFLAGS: -Wl,--wrap=pthread_create -Wl,--wrap=exit
// #include "calls.h"
// extern void combineInGo(void *in, void *inout, int *count, MPI_Datatype *type);
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// library is what the process knows once start has succeeded.
var library struct {
	rank, size, node int
	userOp           C.MPI_Op
}

// start initializes the library.
var start = sync.OnceValue(func() error {
	if C.loaded_another_library() {
		return errors.New("the program was compiled for another MPI than the Open MPI that it has loaded; " +
			"give CC as a full path, since Go's build cache tells compilers apart by name")
	}
	holdPreemption()
	defer allowPreemption()
	if C.start_library() != C.MPI_THREAD_MULTIPLE {
		return errors.New("this MPI was built or started without MPI_THREAD_MULTIPLE, which goroutines need")
	}
	// Errors are fatal until the handlers are set.
	var rank, size, here, node C.int
	var neighbours C.MPI_Comm
	C.MPI_Comm_rank(C.MPI_COMM_WORLD, &rank)
	C.MPI_Comm_size(C.MPI_COMM_WORLD, &size)
	C.MPI_Comm_split_type(C.MPI_COMM_WORLD, C.MPI_COMM_TYPE_SHARED, 0, C.MPI_INFO_NULL, &neighbours)
	C.MPI_Comm_rank(neighbours, &here)
	leads := 1 - min(here, 1)
	C.MPI_Scan(unsafe.Pointer(&leads), unsafe.Pointer(&node), 1, C.MPI_INT, C.MPI_SUM, C.MPI_COMM_WORLD)
	C.MPI_Bcast(unsafe.Pointer(&node), 1, C.MPI_INT, 0, neighbours)
	C.MPI_Comm_free(&neighbours)
	C.MPI_Op_create((*C.MPI_User_function)(C.combineInGo), 0, &library.userOp)
	C.MPI_Comm_set_errhandler(C.MPI_COMM_WORLD, C.MPI_ERRORS_RETURN)
	C.MPI_Comm_set_errhandler(C.MPI_COMM_SELF, C.MPI_ERRORS_RETURN)
	library.rank, library.size, library.node = int(rank), int(size), int(node)-1
	C.set_between_jobs(true)
	return divertExit()
})

// Position is this process's place among those that the launcher has started.
func Position() (rank, size int, err error) {
	err = start()
	return library.rank, library.size, err
}

// holdPreemption keeps Go's signal from the caller's thread, since it would interrupt the library's system calls.
func holdPreemption() {
	runtime.LockOSThread()
	C.hold_preemption(true)
}

func allowPreemption() {
	C.hold_preemption(false)
	runtime.UnlockOSThread()
}

// Abort ends every process.
func Abort(status int) {
	const relay, patience = 100 * time.Millisecond, 3 * time.Second
	time.Sleep(relay)                                         // a launcher drops the output that it has not yet read
	time.AfterFunc(patience, func() { syscall.Exit(status) }) // a panic in a callback leaves the library locked
	C.MPI_Abort(C.MPI_COMM_WORLD, C.int(status))
	syscall.Exit(status)
}

// errorOf gives the library's words for a code.
func errorOf(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	return describe(code)
}

func describe(code C.int) *fault.Error {
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length, class C.int
	C.MPI_Error_string(code, &text[0], &length)
	C.MPI_Error_class(code, &class)
	headline, rest, _ := strings.Cut(C.GoString(&text[0]), "\n")
	e := fault.New(fault.Other, "the library says: %s", strings.TrimSuffix(headline, ", error stack:")).Advise(rest)
	if class == C.MPI_ERR_UNSUPPORTED_OPERATION {
		e.Class = fault.UnsupportedOperation
	}
	return e
}

// blameless marks the error of a call that can fail in a correct program.
func blameless(err error) error {
	if err != nil {
		fault.Of(err).Blameless = true
	}
	return err
}
