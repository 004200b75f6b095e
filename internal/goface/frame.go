//go:build amd64 || arm64

package goface

// callersReturn follows the frame pointers to where the caller of its caller will return.
func callersReturn() uintptr
