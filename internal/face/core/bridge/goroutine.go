package bridge

import (
	"runtime"
	"runtime/debug"
)

// Go starts a goroutine that acts for the rank. Its faults are reported like those of a call from C.
func (n *Rank) Go(act func()) {
	r := n.Join()
	r.AddActors(1)
	go func() {
		runtime.LockOSThread() // the race checker knows an actor by its thread
		defer runtime.UnlockOSThread()
		debug.SetPanicOnFault(true)
		defer func() { n.reportPanic(recover()) }()
		act()
		r.AddActors(-1)
	}()
}
