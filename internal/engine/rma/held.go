package rma

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

type heldLock struct {
	target    int // or allRanks
	exclusive bool
	site      job.Site     // in a strict job
	promised  bool         // under MPI_MODE_NOCHECK, and so not taken
	lazy      bool         // nothing has yet shown that it is taken
	step      search.Step  // if the run notes its steps
	granted   search.Token // in a directed run
	place     int          // among those that are held
}

// heldLocks are a rank's on one window. The usual single one costs no allocation and no map.
type heldLocks struct {
	all      []*heldLock
	byTarget map[int]*heldLock // all but the first
	spare    *heldLock
}

func (h *heldLocks) on(target int) *heldLock {
	switch {
	case len(h.all) == 0:
		return nil
	case h.all[0].target == target:
		return h.all[0]
	}
	return h.byTarget[target]
}

func (h *heldLocks) newLock() (held *heldLock) {
	if held, h.spare = h.spare, nil; held == nil {
		return new(heldLock)
	}
	return held
}

func (h *heldLocks) add(held *heldLock) {
	if held.place, h.all = len(h.all), append(h.all, held); held.place == 0 {
		return
	}
	if h.byTarget == nil {
		h.byTarget = map[int]*heldLock{}
	}
	h.byTarget[held.target] = held
}

func (h *heldLocks) remove(target int) {
	held, last := h.on(target), h.all[len(h.all)-1]
	if held.place > 0 {
		delete(h.byTarget, target)
	} else if last != held {
		delete(h.byTarget, last.target)
	}
	h.all[held.place], last.place = last, held.place
	if h.all = h.all[:len(h.all)-1]; held.site == 0 { // a strict job's steps may still refer to it
		h.spare = held
	}
}

func (h *heldLocks) targets() []int {
	targets := make([]int, len(h.all))
	for i, held := range h.all {
		targets[i] = held.target
	}
	slices.Sort(targets)
	return targets
}
