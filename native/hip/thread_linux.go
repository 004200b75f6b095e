package hip

import "syscall"

// threadID names the caller, whose goroutine stays on its thread for the length of a call from C.
func threadID() int { return syscall.Gettid() }
