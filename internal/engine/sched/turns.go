package sched

import (
	"slices"
	"time"
)

// turnLimit is how long a thread may stay in its own code while others wait for their turn. It may be waiting for them.
const turnLimit = time.Second

// Turns is Seeded for a rank with GPU streams. Its host and its streams take turns, so that to the schedule they are one
// thread. They stop doing so once that cannot be kept up, as when the host has threads of its own.
type Turns struct {
	*Seeded
	waiting []*Turn // the longest first
	over    bool
	moves   int       // times that a thread may have stored to memory
	calls   int       // since the turn last passed
	left    time.Time // when the thread that has the turn went back to its program; zero in a call
}

// A Turn is that of a thread that waits for it.
type Turn struct {
	come chan struct{}
	// As in Block. A thread that is not blocked can run.
	blocked, onMemory, polls bool
	seen                     uint32
	moves                    int
}

// Active reports whether the threads still take turns.
func (t *Turns) Active() bool {
	if !t.over && !t.Serial() {
		t.end()
	}
	return !t.over
}

func (t *Turns) end() {
	t.over = true
	for _, turn := range t.waiting {
		close(turn.come)
	}
	t.waiting = nil
}

// Add gives the turn of a thread that is about to start. It must call Await first, and Retire last.
func (t *Turns) Add() *Turn { return t.queue(&Turn{}) }

func (t *Turns) queue(turn *Turn) *Turn {
	turn.come = make(chan struct{})
	t.waiting = append(t.waiting, turn)
	return turn
}

// Await returns when a turn has come, or the job has ended.
func (t *Turns) Await(turn *Turn) {
	for !t.Receive(turn.come, stallLimit) && t.schedule.waits.Ended.Load() == 0 {
		if !t.over && !t.left.IsZero() && time.Since(t.left) > turnLimit {
			t.schedule.job.MayNotRepeat(t.at, "made no call for "+turnLimit.String()+", so its GPU streams run beside it")
			t.end()
		}
	}
}

// Retire passes the turn on for good.
func (t *Turns) Retire() {
	if t.Active() && len(t.waiting) > 0 {
		t.moves++
		t.give(max(t.next(), 0))
	}
}

func (t *Turns) give(i int) {
	close(t.waiting[i].come)
	t.waiting, t.calls, t.left = slices.Delete(t.waiting, i, i+1), 0, time.Time{}
}

// pass lets another thread run, and returns when the turn has come back.
func (t *Turns) pass(to int, own *Turn) {
	t.give(to)
	t.Await(t.queue(own))
}

func (t *Turns) isWoken(turn *Turn) bool { return !turn.blocked || turn.seen != t.Record.Event.Count() }

func (t *Turns) mayMove(turn *Turn) bool {
	return t.isWoken(turn) || turn.polls && turn.moves != t.moves
}

// draw gives the index of one of the turns that fit, or -1.
func (t *Turns) draw(fits func(*Turn) bool) int {
	var fitting []int
	for i, turn := range t.waiting {
		if fits(turn) {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) == 0 {
		return -1
	}
	return fitting[t.Choose(ChooseOrder, len(fitting))]
}

// next draws only among those that are not blocked, since the supervisor's probes wake the others at any time.
func (t *Turns) next() int {
	if ready := t.draw(func(turn *Turn) bool { return !turn.blocked }); ready >= 0 {
		return ready
	}
	return slices.IndexFunc(t.waiting, t.mayMove)
}

// Enter may let another of the rank's threads go first.
func (t *Turns) Enter() {
	if t.left = (time.Time{}); t.Active() {
		t.moves++
		if t.calls++; slices.ContainsFunc(t.waiting, t.isWoken) && (t.calls >= fairSteps || t.Choose(ChooseHold, 2) == 0) {
			t.pass(t.draw(t.isWoken), &Turn{})
		}
	}
	t.Seeded.Enter()
}

// Leave begins the time without a call, which those who wait watch.
func (t *Turns) Leave() {
	t.left = time.Now()
	t.Seeded.Leave()
}

// Yield lets every other rank run, and then the thread that has waited longest.
func (t *Turns) Yield() {
	t.Seeded.Yield()
	if t.moves++; !t.Active() {
		return
	}
	if next := slices.IndexFunc(t.waiting, t.mayMove); next >= 0 {
		t.pass(next, &Turn{})
		t.StopIfEnded()
	}
}

// Block lets the next rank run only if none of this one's threads can.
func (t *Turns) Block(seen uint32, limit time.Duration, onMemory, polls bool) (signalled bool) {
	if !t.Active() {
		return t.Seeded.Block(seen, limit, onMemory, polls)
	}
	if next := t.next(); next >= 0 {
		t.pass(next, &Turn{blocked: true, onMemory: onMemory, polls: polls, seen: seen, moves: t.moves})
		return false
	}
	for _, turn := range t.waiting {
		onMemory, polls = onMemory || turn.onMemory, polls || turn.polls
	}
	defer func() { t.moves++ }()
	return t.Seeded.Block(seen, limit, onMemory, polls)
}
