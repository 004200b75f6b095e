package job

import (
	"time"

	"github.com/simrun-hpc/simrun/shm"
)

// HeldSignals are the program's signals that came while the thread was in a call. Their handlers may make calls of
// their own, so a wait runs them only where it could run a callback.
type HeldSignals interface {
	// Sleep is the futex's, but ends as soon as this thread holds a signal, and reports that.
	Sleep(f *shm.Futex, seen uint32, limit time.Duration) bool
	// Deliver runs the handlers.
	Deliver()
	// InHandler reports whether a handler has made this call.
	InHandler() bool
}

// doze is Job.sleep, and reports whether there are signals to deliver.
func (r *Rank) doze(b *bell, seen uint32, limit time.Duration) bool {
	if r.Signals == nil {
		r.Job.sleep(b, seen, limit)
		return false
	}
	b.sleepers.Add(1)
	defer b.sleepers.Add(-1)
	return r.Signals.Sleep(&b.rings, seen, limit)
}

// deliverSignals counts the thread as awake while the handlers run, for they may wait too, or never return.
// It then goes back to the same episode, or a fast timer would hide a deadlock for ever.
func (r *Rank) deliverSignals(w *waiter) {
	w.episode.Add(1)
	w.answered.Store(0)
	r.Outside(r.Signals.Deliver)
	w.episode.Add(-1)
}

// BeginToFinalize counts the rank among those of its world that have, and reports whether a signal handler is
// doing it. Such a rank may be anywhere in its sequence of collectives, so it cannot meet the others.
func (r *Rank) BeginToFinalize() (abruptly bool) {
	w := r.World
	if abruptly = r.Signals != nil && r.Signals.InHandler(); abruptly {
		w.record.abrupt.Store(1)
	}
	if !r.finalizing {
		r.finalizing = true
		w.record.finalizing.Add(1)
	}
	if w.FinalizedAbruptly() {
		for rank := range w.Size() {
			r.Job.Wake(w.ID(rank))
		}
	}
	return abruptly
}

// FinalizedAbruptly reports that every rank has begun to finalize, and one at least in a signal handler.
func (w World) FinalizedAbruptly() bool {
	return w.record.abrupt.Load() != 0 && w.record.finalizing.Load() == int64(w.Size())
}
