//go:build mpi

package sim

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/goface"
)

// quickAllreduce reports whether the library has done the call by its short way.
func quickAllreduce[T any](c *Comm, send, recv []T, op Op) bool {
	if len(send) != len(recv) {
		return false
	}
	done, err := c.engine().QuickAllreduce(bufferOf(c, send), unsafe.Pointer(unsafe.SliceData(recv)), goface.Op(op).Predefined())
	c.owner().Check(err)
	return done
}
