//go:build mpi

package libmpi

// A launcher fails a job whose processes exit without MPI_Finalize, and MPICH's also wants C's exit handlers to run. No sim.Run
// could follow either, so both must wait for the exit. Go's runtime makes that system call directly, and its linker refuses
// other packages the runtime's own exit hooks. Sessions would need no hook, but Open MPI 4 has none.
// So a seccomp filter turns that one call into a signal, and process.c does the rest.

// #include "calls.h"
import "C"

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A child inherits the filter, so one that is this program again needs the handler even if it runs no job.
func init() { C.handle_exit_calls() }

// divertExit installs the filter. It matches the address of the call, and so lets the exits of C and of other programs pass.
func divertExit() error {
	start, end := runtimesExit()
	if start == end {
		return errors.New("this version of Go exits in a way that simrun does not know, so MPI could not be finalized")
	}
	const load, jump, compute = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_K, unix.BPF_ALU | unix.BPF_K
	const number, addressLow, addressHigh, status = 0, 8, 12, 16 // in struct seccomp_data
	const crashed = 2                                            // the runtime may exit so with signals blocked, and SIGSYS would then be what the launcher reports
	filter := []unix.SockFilter{
		{Code: load, K: number}, {Code: jump | unix.BPF_JEQ, K: unix.SYS_EXIT_GROUP, Jf: 10},
		{Code: load, K: addressHigh}, {Code: jump | unix.BPF_JEQ, K: uint32(start >> 32), Jf: 8},
		{Code: load, K: addressLow}, {Code: jump | unix.BPF_JGT, K: uint32(start), Jf: 6}, {Code: jump | unix.BPF_JGT, K: uint32(end), Jt: 5},
		{Code: load, K: status}, {Code: jump | unix.BPF_JEQ, K: crashed, Jt: 3},
		{Code: compute | unix.BPF_AND, K: 0xff}, {Code: compute | unix.BPF_OR, K: unix.SECCOMP_RET_TRAP},
		{Code: unix.BPF_RET | unix.BPF_A}, // the handler finds the status in si_errno
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // if this fails, so does the next
	// Without the second flag, kernels before 5.16 would slow the process with defences that are meant for sandboxes.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("the system refuses the seccomp filter by which MPI is finalized at exit: %w", errno)
	}
	return nil
}

// runtimesExit gives the addresses of the function through which every Go program ends. It follows those that are written in Go.
func runtimesExit() (start, end uintptr) {
	const step = 8
	for pc := reflect.ValueOf(runtime.GC).Pointer(); runtime.FuncForPC(pc) != nil; pc += step {
		if f := runtime.FuncForPC(pc); f.Name() == "runtime.exit" {
			start, end = f.Entry(), pc+step
		} else if start != 0 {
			break
		}
	}
	return start, end
}
