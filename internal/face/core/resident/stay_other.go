//go:build !amd64

package resident

// Stay returns at once, since only x86-64 has the short way.
func Stay(uintptr) {}
