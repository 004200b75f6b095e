package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// waits tells whether two threads complete one request. It outlasts the request, since the later thread may find only the null
// handle that the earlier has left.
type waits struct {
	began job.Moment
	turn  job.Turn
}

const maxWaitedAt = 4096

// claim comes first in a call that may complete requests.
func (st *State) claim(handles []handle) {
	if st.anyThread && (st.rank.Job.Strict() || st.requests.vet != nil) {
		st.claimInFull(handles)
	}
}

func (st *State) claimInFull(handles []handle) {
	r := st.rank
	for i, h := range handles {
		q, at := st.requests.find(h), addressOf(&handles[i])
		if q != nil && st.requests.vet != nil {
			st.requests.vet(q)
		}
		var rival job.Site
		switch {
		case q != nil && q.waits != nil && q.Active():
			if st.waitedAt == nil || len(st.waitedAt) == maxWaitedAt {
				st.waitedAt = map[address]*waits{}
			}
			st.waitedAt[at], rival = q.waits, r.TakeTurn(&q.waits.turn)
		case q != nil && q.waits != nil:
			rival = r.Rival(&q.waits.turn)
		case h == abi.MPI_REQUEST_NULL && r.Clocks != nil:
			// A thread that never knew of the request has merely been given the same memory.
			if w := st.waitedAt[at]; w != nil && r.Clocks.Known().Has(w.began) {
				rival = r.Rival(&w.turn)
			}
		}
		if rival != 0 {
			r.Survivable("threads", func() error {
				return fault.New(fault.Request, "two threads of %s wait for or test one request at once", r.Job.Name(r.ID)).
					With(r.Job.Side(r.ID, rival, "in another thread")).Advise("A request can be completed only once. Leave it to one thread, or hold a lock around both calls.")
			})
		}
	}
}

func (st *State) newWaits() *waits {
	w := new(waits)
	if st.rank.Clocks != nil {
		w.began = st.rank.Clocks.Now()
	}
	return w
}
