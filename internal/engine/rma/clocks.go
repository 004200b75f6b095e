package rma

// A lock orders its holder after every earlier one that it would have conflicted with. The lock on all
// ranks keeps, as written, what any exclusive lock has released.

func (w *Window) acquireClocks(target int, exclusive bool) {
	w.checker.Acquire(&w.lockOf(target).written)
	if exclusive {
		w.checker.Acquire(&w.lockOf(target).read)
		w.checker.Acquire(&w.lockOf(allRanks).read)
	}
}

func (w *Window) releaseClocks(target int, exclusive bool) {
	if exclusive {
		w.checker.Release(&w.lockOf(target).written)
		w.checker.Release(&w.lockOf(allRanks).written)
	} else {
		w.checker.Release(&w.lockOf(target).read)
	}
}

func (w *Window) freeClocks() {
	locks := []*partLock{&w.own().lock}
	if w.comm.Rank() == 0 {
		locks = append(locks, w.lockOf(allRanks))
	}
	for _, lock := range locks {
		w.checker.Free(&lock.written)
		w.checker.Free(&lock.read)
	}
}

func (w *Window) nameAt(int) (string, int) { return w.String(), 0 }
