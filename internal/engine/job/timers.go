package job

import (
	"sync"
	"time"
)

// timers do work that other ranks count on, and may hold a lock of theirs. So none may end with this rank's process.
type timers struct {
	latest     map[ID]*time.Timer
	unfinished sync.WaitGroup
}

// RunLater runs f outside the rank after a delay, or sooner if the rank finalizes. Any earlier f for the same peer must have begun.
func (r *Rank) RunLater(peer ID, delay time.Duration, f func()) {
	t := &r.timers
	if t.latest == nil {
		t.latest = map[ID]*time.Timer{}
	}
	t.unfinished.Add(1)
	t.latest[peer] = time.AfterFunc(delay, func() {
		defer t.unfinished.Done()
		f()
	})
}

func (t *timers) finish() {
	for _, timer := range t.latest {
		if timer.Stop() {
			timer.Reset(0)
		}
	}
	t.unfinished.Wait()
}
