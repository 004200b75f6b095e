package goface

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

const (
	module    = "github.com/simrun-hpc/simrun/"
	maxFrames = 10
	nowhere   = 1 // the pc of a call that the user did not make
)

var ownPackages = []string{
	"runtime.", "internal/", "sync.", "testing.",
	module + "internal/", module + "shm.", module + "sim.", module + "sim/simtest.", module + "window.", module + "pe.",
}

func isUsers(frame runtime.Frame) bool {
	return frame.File != "" && (strings.HasSuffix(frame.File, "_test.go") ||
		!slices.ContainsFunc(ownPackages, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }))
}

func stack() *runtime.Frames {
	pcs := make([]uintptr, 64)
	return runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
}

// userFrames lists the calls of the user's code that are on this goroutine's stack, innermost first.
func userFrames() []runtime.Frame {
	var found []runtime.Frame
	for frames, more := stack(), true; more && len(found) < maxFrames; {
		var frame runtime.Frame
		if frame, more = frames.Next(); isUsers(frame) {
			found = append(found, frame)
		}
	}
	return found
}

// face is the job.Face of a Go program.
type face struct{}

func (face) Exit(int) { runtime.Goexit() }

func (face) Locate(pc uintptr) string {
	if pc == nowhere {
		return ""
	}
	if pc != 0 {
		if frame, _ := runtime.CallersFrames([]uintptr{pc}).Next(); isUsers(frame) {
			return place(frame)
		}
	}
	if frames := userFrames(); len(frames) > 0 {
		return place(frames[0])
	}
	return ""
}

func place(frame runtime.Frame) string { return fmt.Sprintf("%s:%d", frame.File, frame.Line) }

func shortName(function string) string { return path.Base(function) }

// Panicking reports whether a public function was deferred, and now runs because of a panic. A collective
// that frees something then does nothing, since its mismatch or deadlock would be reported in place of the panic.
func Panicking() bool {
	var pcs [6]uintptr
	return slices.ContainsFunc(pcs[:runtime.Callers(3, pcs[:])], func(pc uintptr) bool {
		return runtime.FuncForPC(pc-1).Name() == "runtime.gopanic"
	})
}

// UserPC is the innermost call of the user's code, for a report that another goroutine may make.
func UserPC() uintptr {
	var pcs [8]uintptr
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		if frame, _ := runtime.CallersFrames([]uintptr{pc}).Next(); isUsers(frame) {
			return pc
		}
	}
	return 0
}
