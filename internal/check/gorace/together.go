//go:build race

package gorace

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// The detector takes the engine's own bookkeeping for synchronization. A rank that is slow to leave one collective would thus
// learn of all that a quick one does before its next, and their races would be hidden. So ranks leave a collective together.
type together struct{ released, met []*atomic.Int32 }

// inside counts the ranks in calls that have released a SyncVar, by its address. Sharing a counter costs only time.
var inside [1021]atomic.Int32

func counterOf(v *job.SyncVar) *atomic.Int32 {
	return &inside[uintptr(unsafe.Pointer(v))%uintptr(len(inside))]
}

func (t *together) release(v *job.SyncVar) {
	t.released = append(t.released, counterOf(v))
	unseen(func() { counterOf(v).Add(1) })
}

func (t *together) acquire(v *job.SyncVar) {
	if slices.Contains(t.released, counterOf(v)) {
		t.met = append(t.met, counterOf(v))
	}
}

func (t *together) leave(int) {
	const patience = 20 * time.Millisecond // for a rank that goes on to wait for something else
	unseen(func() {
		for _, counter := range t.released {
			counter.Add(-1)
		}
		for _, counter := range t.met {
			for began := time.Now(); counter.Load() > 0 && time.Since(began) < patience; {
				runtime.Gosched()
			}
		}
	})
	t.released, t.met = t.released[:0], t.met[:0]
}
