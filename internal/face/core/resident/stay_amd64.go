package resident

// Stay jumps to the C routine leave, with the address at which to come back in AX, and calls Serve each time that C does.
// The thread that comes back may be another.
func Stay(leave uintptr)
