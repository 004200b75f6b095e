// Package sched decides which rank runs, and makes every choice that the standards leave to a library.
//
// Each rank has a Scheduler. In a plain run it is Plain, and the system runs all ranks at once. In a seeded
// run it is Seeded: one rank runs at a time, by the priorities of a shared Schedule. A policy then makes every
// decision, priorities included, from the seed. A directed run is a seeded one that leaves its choices to package search.
package sched

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/wait"
)

// A Choice is a point where the standards leave a library free. Answer 0 is what a plain run does.
type Choice int

// The choices.
const (
	ChooseUnbuffered Choice = iota // 1: a call that may wait for its partner does, as a standard send may
	ChooseEarlyExit                // 1: a collective returns before every rank has entered it
	ChooseHold                     // 1: a one-sided transfer does not land yet
	ChooseSender                   // which eligible message a wildcard matches
	ChooseOrder                    // which held transfer lands next, or which finished request is reported

	chooseFirstPriority // as the rank joins
	choosePriority      // at a call; 0 keeps the old one
	chooseDemotion      // 1: at this call the rank drops below all others
)

// A Scheduler serves one rank, whose lock is held for every method.
type Scheduler interface {
	// Choose picks one of n options.
	Choose(choice Choice, n int) int
	// Enter and Leave bracket a call. Other ranks may run first.
	Enter()
	Leave()
	// Serial reports whether no other rank runs while this one does, so that spinning is in vain.
	Serial() bool
	// Yield lets other ranks run before this one polls again.
	Yield()
	// Block returns once the rank's event is past seen, or the thread holds a signal, or early. A wait that polls
	// may end without a wake, as one on memory does, and asks to look again after limit.
	Block(seen uint32, limit time.Duration, onMemory, polls bool) (signalled bool)
	// Hold has land called in the end, for transfers that have been held back.
	Hold(land func())
}

// A Rank is what a Scheduler needs of its rank.
type Rank interface {
	// Yield and Sleep are those of wait.System, without the rank's lock. Only an interruptible sleep ends at a signal.
	Yield()
	Sleep(e *wait.Event, seen uint32, limit time.Duration, interruptible bool) (signalled bool)
	// Receive waits for a channel to be closed, without the rank's lock, and reports whether it was.
	Receive(closed <-chan struct{}, limit time.Duration) bool
	// FromTimer runs f with the rank's lock, unless the job is over.
	FromTimer(f func())
	// StopIfEnded does not return once the job has a failure.
	StopIfEnded()
}

// Plain is the Scheduler of a plain run.
type Plain struct {
	Rank
	Record *wait.Record
}

// Choose answers 0.
func (*Plain) Choose(Choice, int) int { return 0 }

// Enter does nothing.
func (*Plain) Enter() {}

// Leave does nothing.
func (*Plain) Leave() {}

// Serial is false.
func (*Plain) Serial() bool { return false }

// Block sleeps.
func (p *Plain) Block(seen uint32, limit time.Duration, _, _ bool) bool {
	return p.Sleep(&p.Record.Event, seen, limit, true)
}

// Hold holds nothing back.
func (*Plain) Hold(land func()) { land() }
