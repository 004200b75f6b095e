package comm

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// In a plain run, a blocking send that finds too much of its rank's earlier data unreceived waits for its own
// receive. A program may count on more buffering than that, so the bound grows when such a wait gets nowhere.

const (
	firstBacklogBound = 2 << 20
	// stallLimit is for a job that never looks deadlocked, as earlyExitAfter is.
	stallLimit = time.Second
)

func (ep *Endpoint) isFarAhead() bool {
	return ep.Rank.Job.Backlog(ep.Rank.ID).Load() > firstBacklogBound<<ep.backlogLifts
}

// letReceiverCatchUp waits for a send that is acknowledged only for this purpose.
func (ep *Endpoint) letReceiverCatchUp(q *Request) {
	j, backlog := ep.Rank.Job, ep.Rank.Job.Backlog(ep.Rank.ID)
	var stuck expiry
	received := job.Until{Holds: func() bool { return q.done || stuck.expired(j) }, Reason: func() job.Reason {
		reason := q.Describe()
		stuck, reason.Expires = nextExpiry(j), true
		return reason
	}}
	before := backlog.Load()
	for !ep.Rank.WaitAtMost(received, stallLimit) && backlog.Load() < before {
		before = backlog.Load()
	}
	if !q.done {
		ep.backlogLifts += 2
		delete(ep.awaiting, q.envelope)
		q.Complete(EmptyStatus, nil)
	}
}
