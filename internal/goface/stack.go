package goface

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/source"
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
	frame := frameAt(pc)
	if !isUsers(frame) {
		frames := userFrames()
		if len(frames) == 0 {
			return ""
		}
		frame = frames[0]
	}
	return source.AtLine(frame.File, frame.Line, shortName(frame.Function))
}

func frameAt(pc uintptr) runtime.Frame {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return frame
}

// A knownStack pairs the return addresses of a stack with what unwinding made of them, which is slow.
type knownStack struct{ returns, all, users []uintptr }

var knownStacks [1021]atomic.Pointer[knownStack]

func (face) Stack(pc uintptr, buffer []uintptr) []uintptr {
	var room [job.MaxStack]uintptr
	returns, hash := room[:returnAddresses(room[:])], uintptr(0)
	for _, address := range returns {
		hash = hash*31 + address
	}
	slot := &knownStacks[hash%uintptr(len(knownStacks))]
	known := slot.Load()
	if known == nil || len(returns) == 0 || !slices.Equal(known.returns, returns) {
		known = &knownStack{returns: slices.Clone(returns)}
		known.all = slices.Clone(room[:runtime.Callers(2, room[:])])
		known.users = slices.DeleteFunc(slices.Clone(known.all), func(pc uintptr) bool { return !isUsersPC(pc) })
		slot.Store(known)
	}
	if pc != 0 && !slices.Contains(known.all, pc) {
		return buffer
	}
	return append(buffer, known.users...)
}

var usersPCs sync.Map

func isUsersPC(pc uintptr) bool {
	is, known := usersPCs.Load(pc)
	if !known {
		is, _ = usersPCs.LoadOrStore(pc, isUsers(frameAt(pc)))
	}
	return is.(bool)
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
		if isUsersPC(pc) {
			return pc
		}
	}
	return 0
}
