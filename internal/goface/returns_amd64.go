package goface

// returnAddresses follows the frame pointers of this goroutine, and gives their number, or 0 if it has not come to their end.
//
//go:noescape
func returnAddresses(into []uintptr) int
