package goface

import (
	"runtime"
	"sync/atomic"
)

// A knownCall pairs the return address of a public function with what runtime.Callers made of it.
// Unwinding costs more than sending a message does, so it is done once for each place.
type knownCall struct{ returnAddress, pc uintptr }

var knownCalls [1021]atomic.Pointer[knownCall]

// usersCall gives the pc of the call of a public function. It must be called by Call or QuickCall.
func usersCall(returnAddress uintptr) uintptr {
	slot := &knownCalls[returnAddress%uintptr(len(knownCalls))]
	if known := slot.Load(); known != nil && known.returnAddress == returnAddress {
		return known.pc
	}
	var pc [1]uintptr
	runtime.Callers(4, pc[:]) // past Callers, this, Call and the public function
	// A wrapper that the compiler made, as for a method value, has one return address for all its callers.
	if returnAddress != 0 && pc[0] != 0 && runtime.FuncForPC(returnAddress-1).Entry() == runtime.FuncForPC(pc[0]-1).Entry() {
		slot.Store(&knownCall{returnAddress, pc[0]})
	}
	return pc[0]
}
