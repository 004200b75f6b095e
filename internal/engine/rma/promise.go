package rma

import "github.com/simrun-hpc/simrun/internal/engine/job"

// promises are the locks under MPI_MODE_NOCHECK on one target. Real libraries take no lock for these,
// so they hold nobody up. They are counted only to tell when the assertion is false.
type promises struct {
	shared, exclusive int32
	rank              job.ID // the latest
	site              job.Site
}

func (w *Window) countPromise(target int, exclusive bool, change int32) *promises {
	p := &w.lockOf(target).promises
	if exclusive {
		p.exclusive += change
		w.table.locks.promisedExclusives += int(change)
	} else {
		p.shared += change
	}
	return p
}

func (w *Window) promise(target int, exclusive bool) {
	locks, asked, site := &w.table.locks, claim{target: target, exclusive: exclusive}, w.rank.Site()
	locks.mutex.Lock()
	kept := w.free(&asked) && w.promiseAgainst(&asked) == nil
	p := w.countPromise(target, exclusive, 1)
	p.rank, p.site = w.rank.ID, site
	locks.mutex.Unlock()
	if !kept {
		w.brokenPromise("MPI_MODE_NOCHECK is asserted, but another rank holds a conflicting lock on %s", w)
	}
}

func (w *Window) endPromise(target int, exclusive bool) {
	w.table.locks.mutex.Lock()
	defer w.table.locks.mutex.Unlock()
	w.countPromise(target, exclusive, -1)
}

// promiseAgainst finds promises that conflict with a claim. The table must be locked.
func (w *Window) promiseAgainst(c *claim) *promises {
	locks, own := &w.table.locks, &w.lockOf(c.target).promises
	switch {
	case own.exclusive > 0 || c.exclusive && own.shared > 0:
		return own
	case c.exclusive && locks.all.promises.shared > 0:
		return &locks.all.promises
	case c.target == allRanks && locks.promisedExclusives > 0:
		for rank := range w.parts {
			if p := &w.lockOf(rank).promises; p.exclusive > 0 {
				return p
			}
		}
	}
	return nil
}

func (w *Window) reportPromise(p promises) {
	w.rank.Survivable("assertion", func() error {
		return syncError("%s is locked while another rank holds a conflicting lock under MPI_MODE_NOCHECK", w).
			With(w.rank.Job.Side(p.rank, p.site, "asserts MPI_MODE_NOCHECK")).Advise("Such a lock excludes nobody.")
	})
}
