package bridge

import (
	"runtime"
	"runtime/debug"
)

// Go starts a goroutine that acts for the rank. Its faults are reported like those of a call from C.
func Go(act func()) {
	r := Rank()
	r.AddActors(1)
	go func() {
		runtime.LockOSThread() // the race checker knows an actor by its thread
		defer runtime.UnlockOSThread()
		debug.SetPanicOnFault(true)
		defer func() { reportPanic(recover()) }()
		act()
		r.AddActors(-1)
	}()
}
