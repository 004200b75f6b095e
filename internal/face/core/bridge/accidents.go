package bridge

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// reportPanic ends the job in place of Go's stack dump. No error handler gets a say, because the call
// has stopped half way.
func (n *Rank) reportPanic(recovered any) {
	switch cause := recovered.(type) {
	case nil:
	case interface{ Addr() uintptr }:
		defer exitIfDamaged()
		n.Join().Fail(fault.BadPointer(cause.Addr()))
	default:
		defer exitIfDamaged()
		file, line := panicPlace()
		n.Join().Fail(fault.Failed(fault.Intern, "%v, inside simrun at %s:%d", cause, file, line).
			Advise("Either the program has overwritten simrun's memory, or this is a bug in simrun."))
	}
}

// exitIfDamaged is deferred by code that reports a panic. Reporting reads the job's shared memory, so
// a second panic means that this memory is past use.
func exitIfDamaged() {
	if recover() != nil {
		fmt.Fprintln(os.Stderr, "simrun: error: the job's shared memory has been overwritten")
		os.Exit(1)
	}
}

func panicPlace() (file string, line int) {
	const belowRecovery = 3 // Callers, panicPlace and reportPanic
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(belowRecovery, stack[:])])
	for raised := false; ; {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.")
		if !more || raised && !inRuntime {
			return frame.File, frame.Line
		}
		raised = raised || inRuntime
	}
}

// reportCallFromChild waits for a forked child to send the place of a call that it cannot make.
func (n *Rank) reportCallFromChild(fd uintptr) {
	var caller uint64
	if binary.Read(os.NewFile(fd, "forks"), binary.NativeEndian, &caller) != nil {
		return
	}
	r := n.Join()
	side := finding.Side{Who: r.Job.Name(r.ID), What: "in a forked child"}
	if caller != askLocator {
		side.Where = source.Resolve(r.Face.Locate(uintptr(caller)))
	}
	r.Job.EndWith(&finding.Finding{
		Kind: finding.Misuse, Check: "fork", Headline: "a forked child of a rank calls the library", Sides: []finding.Side{side},
		Advice: []string{"Only the process that was started is the rank. Its child should exec, or do without the library."},
	})
}
