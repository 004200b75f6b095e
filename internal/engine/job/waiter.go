package job

import (
	"iter"

	"github.com/simrun-hpc/simrun/shm"
)

// unknownThreads stands for threads that nobody can count, so that the rank never looks blocked.
const unknownThreads = 1 << 20

// A waiter is the record of one sleeping thread. It costs a few stores until the supervisor makes an
// inquiry; only then does the thread say what it waits for, and where.
type waiter struct {
	next     shm.Offset
	episode  shm.Word // odd while asleep
	others   shm.Word // unannounced threads that could end the wait
	answered shm.Word // the last inquiry after which the thread looked again, in vain
	site     Site
	peer     ID
	expires  bool
	length   int
	detail   [200]byte
}

func (w *waiter) asleep() bool { return w.episode.Load()%2 == 1 }

func (j *Job) waiters(r *record) iter.Seq[*waiter] {
	return func(yield func(*waiter) bool) {
		for at := shm.Offset(r.waiters.Load()); at != 0; {
			w := shm.At[waiter](j.Segment, at)
			if !yield(w) {
				return
			}
			at = w.next
		}
	}
}

// spareWaiter is a record that no thread is asleep in.
func (r *Rank) spareWaiter() *waiter {
	if len(r.waiters) == 0 {
		at := r.Alloc(shm.SizeOf[waiter](1))
		w := shm.At[waiter](r.Job.Segment, at)
		w.next = shm.Offset(r.record.waiters.Load())
		r.record.waiters.Store(int64(at))
		r.waiters = append(r.waiters, w)
	}
	return r.waiters[len(r.waiters)-1]
}

func (r *Rank) beginSleep(onMemory bool) *waiter {
	w := r.spareWaiter()
	r.waiters = r.waiters[:len(r.waiters)-1]
	r.record.sleepers.Add(1)
	if onMemory {
		r.record.watchers.Add(1)
	}
	if onMemory || r.multiple {
		r.countThreads(w)
	}
	w.episode.Add(1)
	return w
}

func (r *Rank) endSleep(w *waiter, onMemory bool) {
	w.episode.Add(1)
	w.others.Store(0)
	r.record.sleepers.Add(-1)
	if onMemory {
		r.record.watchers.Add(-1)
	}
	r.waiters = append(r.waiters, w)
}

func (r *Rank) countThreads(w *waiter) {
	switch {
	case r.OtherThreads != nil:
		w.others.Store(int64(r.OtherThreads()))
	case r.multiple:
		w.others.Store(unknownThreads)
	}
}

func (r *Rank) answer(w *waiter, inquiry int64, reason Reason) {
	w.site, w.peer, w.expires = r.Site(), reason.Peer, reason.Expires
	w.length = copy(w.detail[:], reason.Detail)
	w.answered.Store(inquiry)
}

// answerPolling lets a report of a timeout name the call that a rank keeps repeating.
func (r *Rank) answerPolling() {
	if inquiry := r.Job.header.inquiry.Load(); inquiry != 0 {
		if w := r.spareWaiter(); w.answered.Load() != inquiry {
			r.answer(w, inquiry, Reason{Detail: "(polling)"})
		}
	}
}
