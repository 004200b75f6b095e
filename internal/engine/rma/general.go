package rma

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// General active target synchronization is two signals: one from Post, one from Complete.
const (
	tagPost = iota
	tagComplete
)

// started is one target of an epoch that Start has opened.
type started struct {
	post             *comm.Request // nil once it has been seen
	asserted, posted Assert
}

// ranksOf gives a list that lasts until its next call.
func (w *Window) ranksOf(group comm.Group) ([]int, error) {
	ranks := slices.Grow(w.scratchRanks[:0], len(group))[:len(group)]
	w.scratchRanks = ranks
	for i, id := range group {
		if ranks[i] = w.comm.RankOf(id); ranks[i] == comm.Undefined {
			return nil, fault.New(fault.Group, "the group holds %s, which has no part in %s", w.rank.Job.Name(id), w)
		}
	}
	return ranks, nil
}

// Post exposes the caller's memory to a group of origins.
func (w *Window) Post(group comm.Group, assert Assert) error {
	origins, err := w.ranksOf(group)
	if err = cmp.Or(err, checkAssert(assert, NoCheck|NoPut|NoStore), w.requireNoExposure("posted")); err != nil {
		return err
	}
	w.posting, w.postedWith = true, assert
	w.turn(w.access)
	w.announceEpoch("post", noTarget, true)
	if w.table.locks.used.Load() != 0 {
		w.checkUnlocked()
	}
	w.meet(publish)
	w.own().exposed.Store(1)
	for _, origin := range origins {
		w.posted = append(w.posted, w.comm.ExpectSignal(origin, tagComplete, nil))
		w.comm.Signal(origin, tagPost, comm.Raw(&w.postedWith))
	}
	return nil
}

// Start opens an epoch of access to a group of targets.
func (w *Window) Start(group comm.Group, assert Assert) error {
	targets, err := w.ranksOf(group)
	if err = cmp.Or(err, checkAssert(assert, NoCheck), w.requireNoAccess("started")); err != nil {
		return err
	}
	w.deliver()
	targets = append(w.targets[:0], targets...)
	w.closeFence()
	w.announceEpoch("start", noTarget, true)
	w.turn(inStart)
	w.active++
	if w.started == nil {
		w.started = map[int]*started{}
	}
	w.targets, w.starts = targets, slices.Grow(w.starts[:0], len(targets))[:len(targets)]
	for i, target := range targets {
		s := &w.starts[i]
		*s = started{asserted: assert}
		s.post, w.started[target] = w.comm.ExpectSignal(target, tagPost, comm.Raw(&s.posted)), s
	}
	w.rank.Advance()
	for _, target := range targets {
		s := w.started[target]
		if assert&NoCheck != 0 && !s.post.Done() {
			w.brokenPromise("MPI_MODE_NOCHECK is asserted, but %s has not yet posted %s", w.comm.PeerName(target), w)
			s.post, w.starts = nil, nil // no library would wait for it, but it may yet arrive there
		}
		// The standard lets this call block. Most libraries wait until the first operation instead,
		// unless that may be a load or store.
		if !w.mapped && w.rank.Directed() {
			if s.post != nil {
				post := s.post
				w.rank.WaitOrLeave(job.Until{Holds: post.Done, Reason: func() job.Reason { return w.describeSignal(post, "post") }})
			}
		} else if w.mapped || w.rank.Choose(sched.ChooseUnbuffered, 2) == 1 {
			w.awaitPost(s)
		}
	}
	w.meet(neitherWay)
	return nil
}

func (w *Window) awaitPost(s *started) {
	if post := s.post; post != nil {
		w.awaitSignal(post, "post")
		post.FinishSignal()
		if s.post = nil; s.asserted&NoCheck != s.posted&NoCheck {
			w.brokenPromise("only one of MPI_Win_post and MPI_Win_start asserts MPI_MODE_NOCHECK")
		}
	}
}

func (w *Window) awaitSignal(q *comm.Request, verb string) {
	w.rank.WaitFor(q.Done, func() job.Reason { return w.describeSignal(q, verb) })
}

// describeSignal words the wait for a signal in the terms of the window.
func (w *Window) describeSignal(q *comm.Request, verb string) job.Reason {
	peer := q.Describe().Peer
	return job.Reason{Detail: fmt.Sprintf("for %s to %s %s", w.comm.PeerName(w.comm.RankOf(peer)), verb, w), Peer: peer}
}

// Complete closes the epoch that Start opened.
func (w *Window) Complete() error {
	if w.access != inStart {
		return w.rank.Forgive(syncError("%s has no epoch from MPI_Win_start to complete", w).SurvivedBy(fault.OpenMPI, "epoch"))
	}
	err := w.queue.Leave(w.comm.Context())
	if w.queue.Pending() {
		w.deliverLater()
	}
	w.meet(neitherWay)
	for _, target := range w.targets {
		w.comm.Signal(target, tagComplete, nil)
	}
	for _, target := range w.targets {
		w.awaitPost(w.started[target])
	}
	w.announceEpoch("start", noTarget, false)
	w.turn(noAccess)
	clear(w.started)
	return err
}

// Wait closes the epoch that Post opened, once every origin has completed.
func (w *Window) Wait() error {
	if !w.posting {
		return w.notPosted()
	}
	w.deliver()
	for _, completion := range w.posted {
		w.awaitSignal(completion, "complete its access to")
	}
	if !w.isDelivered() {
		w.rank.WaitFor(w.isDelivered, func() job.Reason { return job.Reason{Detail: "for transfers to " + w.String()} })
	}
	w.endExposure()
	return nil
}

// Test is Wait if that would return at once.
func (w *Window) Test() (bool, error) {
	if !w.posting {
		return false, w.notPosted()
	}
	w.deliver()
	missing := func() int { return slices.IndexFunc(w.posted, func(q *comm.Request) bool { return !q.Done() }) }
	describe := func() job.Reason {
		if i := missing(); i >= 0 {
			return w.describeSignal(w.posted[i], "complete its access to")
		}
		return job.Reason{}
	}
	var done bool
	if w.rank.Directed() {
		done = w.selectEnd(describe)
	} else {
		done = w.comm.Endpoint().NoteTest(w.rank.PollFor(func() bool { return missing() < 0 && w.isDelivered() }, describe))
	}
	if done {
		w.endExposure()
	}
	return done, nil
}

func (w *Window) notPosted() error {
	return syncError("%s has no epoch from MPI_Win_post to wait for", w)
}

func (w *Window) endExposure() {
	for _, completion := range w.posted {
		completion.FinishSignal()
	}
	w.rank.On.Waited.Announce(w.comm.Context())
	w.meet(refresh)
	w.announceEpoch("post", noTarget, false)
	w.posting, w.posted = false, w.posted[:0]
	w.own().exposed.Store(0)
}
