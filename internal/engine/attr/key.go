// Package attr holds the attributes that users cache on communicators, windows and datatypes.
//
// It knows nothing of ranks. A face owns a Set for each object and guards it with its rank's lock. A
// face's callbacks drop that lock, so every method here expects the Set to change while one runs.
package attr

import (
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// Callbacks tell a key what to do with its values. Any may be nil. owner is what the face passed to the Set's method.
type Callbacks struct {
	// Copy gives the value for a duplicate of owner, if it is to have one. With none, it does not.
	Copy func(owner, value any) (copied any, keep bool, err error)
	// Delete runs before a value is removed or replaced. If it fails, the value stays.
	Delete func(owner, value any) error
	// Release runs once the key is freed and no Set holds it, when a face may reuse its handle.
	Release func()
}

// A Key names one attribute in any number of Sets. Goroutine ranks may share it.
type Key struct {
	callbacks Callbacks
	hash      uint32
	users     atomic.Int64 // its attributes, and its maker until Free
	freed     atomic.Bool
}

var keysMade atomic.Uint64

// NewKey makes a key.
func NewKey(callbacks Callbacks) *Key {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads serial numbers, whatever their stride
	k := &Key{callbacks: callbacks, hash: uint32(keysMade.Add(1) * goldenRatio >> 32)}
	k.users.Store(1)
	return k
}

// Free gives the key up. Attributes that are set keep it, and its callbacks, until they go.
func (k *Key) Free() error {
	if k.freed.Swap(true) {
		return fault.New(fault.Keyval, "the attribute key is already freed")
	}
	k.release()
	return nil
}

// Freed reports whether Free was called.
func (k *Key) Freed() bool { return k.freed.Load() }

func (k *Key) release() {
	if k.users.Add(-1) == 0 && k.callbacks.Release != nil {
		k.callbacks.Release()
	}
}
