package mpi

import (
	"iter"
	"strings"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Nothing is counted until a tool starts a counter. From then on C answers no call, and a tally observes them all.

type traffic struct{ count, bytes atomic.Int64 }

type totals struct {
	sent, received, transferred traffic
	waits, waitTime             atomic.Int64
}

// startTally may run beside a call of another thread, so it only sees to it that the next call comes to Go.
func (st *State) startTally() {
	if st.tallyAsked {
		return
	}
	st.tallyAsked = true
	if st.tallyDue.Store(true); st.joined.Load() {
		st.offered.silence()
	}
}

func (st *State) beginTallyIfDue() {
	if st.tallyDue.Load() {
		st.beginTally()
	}
}

func (st *State) beginTally() {
	st.tallyDue.Store(false)
	st.stopCache()
	t := &tally{state: st, next: st.rank.Observer}
	if t.next == nil {
		t.next = nobody{}
	}
	st.rank.Observer = t
}

// A tally keeps the totals, and passes everything on to the observer that was there before.
type tally struct {
	state   *State
	next    job.Observer
	waiting int // threads
	since   time.Time
}

// inMPI leaves out what other APIs do in the same process.
func (st *State) inMPI() bool { return strings.HasPrefix(st.rank.CallName(), "MPI_") }

func (t *traffic) add(bytes int) {
	t.count.Add(1)
	t.bytes.Add(int64(bytes))
}

func (t *tally) Sent(call int, to job.ID, bytes int, stamp int64) {
	t.state.totals.sent.add(bytes)
	t.next.Sent(call, to, bytes, stamp)
}

func (t *tally) Received(call int, from job.ID, bytes int, stamp int64) {
	t.state.totals.received.add(bytes)
	t.next.Received(call, from, bytes, stamp)
}

func (t *tally) Transferred(call int, target job.ID, bytes int, writes bool) {
	if t.state.inMPI() {
		t.state.totals.transferred.add(bytes)
	}
	t.next.Transferred(call, target, bytes, writes)
}

func (t *tally) Waiting(call int, begins bool) {
	switch {
	case !t.state.inMPI():
	case begins:
		t.state.totals.waits.Add(1)
		if t.waiting++; t.waiting == 1 {
			t.since = time.Now()
		}
	case t.waiting > 0: // or else the wait is older than the tally
		if t.waiting--; t.waiting == 0 {
			t.state.totals.waitTime.Add(int64(time.Since(t.since)))
		}
	}
	t.next.Waiting(call, begins)
}

func (t *tally) Entered() int                               { return t.next.Entered() }
func (t *tally) Left(call int)                              { t.next.Left(call) }
func (t *tally) Collected(call int, from job.ID, bytes int) { t.next.Collected(call, from, bytes) }
func (t *tally) Epoch(w int64, epoch string, opens bool)    { t.next.Epoch(w, epoch, opens) }

func (t *tally) Window(w int64, name string, hints iter.Seq2[string, string]) {
	t.next.Window(w, name, hints)
}

func (t *tally) Streamed(call, stream int) {
	if next, ok := t.next.(job.StreamObserver); ok {
		next.Streamed(call, stream)
	}
}

// nobody observes nothing.
type nobody struct{}

func (nobody) Entered() int                                    { return 0 }
func (nobody) Left(int)                                        {}
func (nobody) Waiting(int, bool)                               {}
func (nobody) Sent(int, job.ID, int, int64)                    {}
func (nobody) Received(int, job.ID, int, int64)                {}
func (nobody) Collected(int, job.ID, int)                      {}
func (nobody) Transferred(int, job.ID, int, bool)              {}
func (nobody) Epoch(int64, string, bool)                       {}
func (nobody) Window(int64, string, iter.Seq2[string, string]) {}
