//go:build !linux

package hip

// threadID only lets the package compile: native programs need Linux.
func threadID() int { return 0 }
