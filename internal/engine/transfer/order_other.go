//go:build !arm64

package transfer

import (
	"runtime"
	"sync/atomic"
)

var ordering atomic.Int32

// OrderMemory keeps the processor from moving loads and stores past this point. An x86 only ever lets a load
// overtake a store, which no transfer can tell but an atomic one, and that takes a lock.
func OrderMemory() {
	if runtime.GOARCH != "amd64" {
		ordering.Add(1)
	}
}
