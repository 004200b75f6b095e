//go:build !race

package shm

import "unsafe"

// Release tells Go's race detector that what came before happens before a later Acquire of p.
func Release(unsafe.Pointer) {}

// Acquire is the other half of Release.
func Acquire(unsafe.Pointer) {}

const detectsRaces = false
