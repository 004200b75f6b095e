package rma

import "fmt"

const noTarget = -101

func (w *Window) observe() {
	if w.rank.Observer != nil {
		w.describeToObserver()
	}
}

func (w *Window) describeToObserver() {
	w.rank.Observer.Window(w.comm.Context(), w.Name, w.Hints().All())
}

func (w *Window) observeEpoch(epoch string, target int, opens bool) {
	o := w.rank.Observer
	switch {
	case o == nil:
		return
	case target == allRanks:
		epoch += " on all ranks"
	case target != noTarget:
		epoch += fmt.Sprintf(" on rank %d", target)
	}
	o.Epoch(w.comm.Context(), epoch, opens)
}

// closeFence ends the epoch that the last fence has opened, if it has.
func (w *Window) closeFence() {
	if w.access == mayFence || w.access == inFence {
		w.observeEpoch("fence", noTarget, false)
	}
}
