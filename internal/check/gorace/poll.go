//go:build race

package gorace

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// MPI lets a rank poll a word of its window while others write it, and the detector cannot be told which loads are polls.
// So a transfer of one word under a shared lock is hidden from it, and orders its origin before the target instead.

// A Job is what the listeners of one job share.
type Job struct {
	mailboxes [1024]mailbox // by rank; sharing one can hide a race
	words     [1021]standIn
}

// A mailbox carries the order between a rank and those that touch its words. The rank uses it in every call.
type mailbox struct {
	toOwner, fromOwner end
	passage            atomic.Uint64 // changes as a call begins or ends, and is odd between calls
}

// A standIn takes the puts and gets of a hidden word, which still race with each other.
type standIn struct {
	address atomic.Uintptr
	cell    uint64
}

// mostPatience bounds one wait for a target. All together take no longer than the origin's other work, beyond that.
const mostPatience = 200 * time.Millisecond

type polls struct {
	*Job
	own      *mailbox
	patience time.Duration
	waited   time.Time
}

func (j *Job) mailboxOf(id job.ID) *mailbox { return &j.mailboxes[int(id)%len(j.mailboxes)] }

func (p *polls) entered(int) {
	runtime.RaceReleaseMerge(unsafe.Pointer(&p.own.fromOwner))
	unseen(func() { p.own.passage.Store((p.own.passage.Load() | 1) + 1) })
}

func (p *polls) left(int) {
	unseen(func() { p.own.passage.Store((p.own.passage.Load() | 1) + 2) })
	p.own.toOwner.reach()
}

func mayBePolled(t *job.Transfer, target datatype.Buffer) bool {
	const word = 8
	return t.SharedLock && target.Count > 0 && target.Size() <= word
}

// signal comes before a hidden write. A target between calls might load the word before it has looked in its mailbox, so it is waited for.
func (p *polls) signal(owner job.ID, word unsafe.Pointer) {
	box := p.mailboxOf(owner)
	runtime.RaceReleaseMerge(word) // for an atomic load
	runtime.RaceReleaseMerge(unsafe.Pointer(&box.toOwner))
	began := time.Now()
	patience := min(p.patience+min(began.Sub(p.waited), mostPatience), mostPatience)
	unseen(func() {
		for seen := box.passage.Load(); seen%2 == 1 && box.passage.Load() == seen && time.Since(began) < patience; {
			runtime.Gosched()
		}
	})
	p.waited = time.Now()
	p.patience = max(patience-p.waited.Sub(began), 0)
}

// fetched follows a hidden read.
func (m *mailbox) fetched(word unsafe.Pointer) {
	runtime.RaceAcquire(word)
	m.fromOwner.reach()
}

// touchStandIn leaves nothing open, since a rank that has seen a flag may have it written again before the first writer's flush.
func (j *Job) touchStandIn(word unsafe.Pointer, write bool) {
	s, own := &j.words[uintptr(word)%uintptr(len(j.words))], false
	unseen(func() { own = s.address.CompareAndSwap(0, uintptr(word)) || s.address.Load() == uintptr(word) })
	switch {
	case !own: // another word has taken the place
	case write:
		runtime.RaceWrite(unsafe.Pointer(&s.cell))
	default:
		runtime.RaceRead(unsafe.Pointer(&s.cell))
	}
}
