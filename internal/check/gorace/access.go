//go:build race

package gorace

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// An access is an open operation's use of some memory.
type access struct {
	buffer datatype.Buffer
	write  bool
	end    *end
}

// An end orders the accesses that name it before whatever follows its reach.
type end struct{ _ int }

func (e *end) reach() { runtime.RaceAcquire(unsafe.Pointer(e)) }

// leaveOpen has a new goroutine make the accesses, in the detector's eyes only, and then call after. The caller waits unseen, so
// they follow all that it has done, and race with all that anybody does until their ends are reached.
func leaveOpen(accesses []access, most int, after func()) {
	done := make(chan struct{})
	go func() {
		for _, a := range accesses {
			a.make(most)
			runtime.RaceReleaseMerge(unsafe.Pointer(a.end))
		}
		after()
		unseen(func() { done <- struct{}{} })
	}()
	unseen(func() { <-done })
}

func (a access) make(most int) {
	for offset, length := range a.buffer.RunsAt(0, most) {
		if at := unsafe.Add(a.buffer.Base, offset); a.write {
			runtime.RaceWriteRange(at, length)
		} else {
			runtime.RaceReadRange(at, length)
		}
	}
}

// unseen hides the synchronization that f does.
func unseen(f func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	f()
}

// landing is held from the move of a transfer's data until the detector has been told, so that no wait ends in between.
var landing sync.Mutex
