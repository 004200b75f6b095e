package mpi

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Nothing is counted until a tool starts a counter. From then on C answers no call, and a listener counts them all.

type traffic struct{ count, bytes atomic.Int64 }

type totals struct {
	sent, received, transferred traffic
	waits, waitTime             atomic.Int64
	waiting                     int // threads
	since                       time.Time
}

// startTally may run beside a call of another thread, so it only sees to it that the next call comes to Go.
func (st *State) startTally() {
	if st.tallyAsked {
		return
	}
	st.tallyAsked = true
	if st.tallyDue.Store(true); st.joined.Load() {
		st.withdraw(ofRank, 0, 0)
	}
}

func (st *State) beginTallyIfDue() {
	if st.tallyDue.Load() {
		st.beginTally()
	}
}

func (st *State) beginTally() {
	st.tallyDue.Store(false)
	on := st.rank.Watch()
	on.Sent.Listen(func(m job.Message) { st.totals.sent.add(m.Bytes) })
	on.Received.Listen(func(m job.Message) { st.totals.received.add(m.Bytes) })
	on.Issued.Listen(func(t *job.Transfer) {
		if st.inMPI() {
			st.totals.transferred.add(t.Target.Size())
		}
	})
	on.Waiting.Listen(st.countWait)
}

// inMPI leaves out what other APIs do in the same process.
func (st *State) inMPI() bool { return strings.HasPrefix(st.rank.CallName(), "MPI_") }

func (t *traffic) add(bytes int) {
	t.count.Add(1)
	t.bytes.Add(int64(bytes))
}

func (st *State) countWait(begins bool) {
	switch t := &st.totals; {
	case !st.inMPI():
	case begins:
		t.waits.Add(1)
		if t.waiting++; t.waiting == 1 {
			t.since = time.Now()
		}
	case t.waiting > 0: // or else the wait is older than the tally
		if t.waiting--; t.waiting == 0 {
			t.waitTime.Add(int64(time.Since(t.since)))
		}
	}
}
