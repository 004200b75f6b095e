//go:build race

// Package gorace tells Go's race detector how long a call's buffers and targets stay in use.
//
// The detector sees the engine's copies, but those are over too soon: a put counts until its flush, and a receive until its wait.
// So each open operation also touches its memory from a goroutine of its own, which only its completion joins.
package gorace

import (
	"math"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// Enabled says whether the program was built with the detector.
const Enabled = true

const (
	// The engine may fill a receive buffer in any call, so that access ends as each call begins, and is made again after it.
	// These bound the cost: the latest buffers, and their first bytes.
	mostRenewed, mostRenewedBytes = 32, 4 << 10
	// mostFlagBytes is the largest transfer that a wait is taken to have seen whole.
	mostFlagBytes = 512
)

type listener struct {
	rank    *job.Rank
	depth   int        // of calls, which nest in callbacks
	begun   []*request // by calls that have not returned
	filling []*request // open, with a buffer that the engine may write
	filled  end
	polls   polls
}

type request struct {
	call          int
	reads, writes []datatype.Buffer
	end           *end
	finished      bool
}

// A queue has the ends of its transfers, by target.
type queue map[job.ID]*ends

type ends struct{ origin, target end }

// A transfer is what its landing leaves open.
type transfer struct {
	open    []access
	changed datatype.Buffer
	polled  unsafe.Pointer // a hidden word that it reads
	owner   *mailbox
}

// Listen starts on a rank of a plain run. A seed orders all that ranks do, and simrun's own checker reports its races itself.
func (j *Job) Listen(r *job.Rank) {
	if r.Job.Strict() {
		return
	}
	l, on := &listener{rank: r, polls: polls{Job: j, own: j.mailboxOf(r.ID)}}, r.Watch()
	on.Entered.Listen(l.entered)
	on.Left.Listen(l.left)
	on.Used.Listen(l.used)
	on.Finished.Listen(func(f job.Finish) { finish(f.Request) })
	on.Abandoned.Listen(finish)
	on.Issued.Listen(l.issued)
	on.Requested.Listen(func(t *job.Transfer) { job.Attached[request](t.Request).end = &endsOf(t).origin })
	on.Landing.Listen(func(job.Attachments) { unseen(landing.Lock) })
	on.Landed.Listen(landed)
	on.Completed.Listen(complete)
	for _, ordered := range []*job.Event[*job.Attachments]{&on.Fenced, &on.Overlooked} {
		ordered.Listen(func(queue *job.Attachments) { complete(job.Completion{Queue: queue}) })
	}
	on.FlagRead.Listen(l.flagRead)
	t := new(together)
	on.Released.Listen(t.release)
	on.Matched.Listen(func(m job.Match) { t.acquire(m.Sync) })
	on.Left.Listen(t.leave)
	on.Entered.Listen(l.polls.entered)
	on.Left.Listen(l.polls.left)
}

func (l *listener) used(u job.Use) {
	if !u.Nonblocking {
		return
	}
	q := job.Attached[request](u.Request)
	if q.end == nil {
		q.call, q.end, l.begun = l.rank.CallNumber(), new(end), append(l.begun, q)
	}
	if u.Write {
		q.writes = append(q.writes, u.Buffer)
	} else {
		q.reads = append(q.reads, u.Buffer)
	}
}

func finish(attached *job.Attachments) {
	if q := job.Attached[request](attached); q.end != nil {
		q.finished = true
		q.end.reach()
	}
}

func (l *listener) entered(int) {
	l.depth++
	l.filled.reach()
}

func (l *listener) left(call int) {
	var fresh, renewed []access
	l.depth--
	// Another goroutine of the rank, or an outer call, could fill a buffer at any time.
	alone := !l.rank.Threaded() && l.depth == 0
	l.filling = slices.DeleteFunc(l.filling, func(q *request) bool { return q.finished || !alone })
	for _, q := range l.filling[max(len(l.filling)-mostRenewed, 0):] {
		renewed = q.appendFills(renewed, &l.filled)
	}
	l.begun = slices.DeleteFunc(l.begun, func(q *request) bool {
		switch {
		case q.finished || q.call != call:
		case len(q.writes) == 0:
			for _, b := range q.reads {
				fresh = append(fresh, access{b, false, q.end})
			}
		case alone:
			fresh, l.filling = q.appendFills(fresh, &l.filled), append(l.filling, q)
		}
		return q.finished || q.call == call
	})
	if len(fresh) > 0 {
		leaveOpen(fresh, math.MaxInt, func() {})
	}
	if len(renewed) > 0 {
		leaveOpen(renewed, mostRenewedBytes, func() {})
	}
}

// appendFills counts a buffer that is used in place as read only, since other ranks may be reading it.
func (q *request) appendFills(accesses []access, until *end) []access {
	for _, b := range q.reads {
		accesses = append(accesses, access{b, false, until})
	}
	for _, b := range q.writes {
		inPlace := slices.ContainsFunc(q.reads, func(read datatype.Buffer) bool { return datatype.Overlap(read, b) })
		accesses = append(accesses, access{b, !inPlace, until})
	}
	return accesses
}

func endsOf(t *job.Transfer) *ends {
	q := job.Attached[queue](t.Queue)
	if *q == nil {
		*q = queue{}
	}
	if (*q)[t.Place.Owner] == nil {
		(*q)[t.Place.Owner] = new(ends)
	}
	return (*q)[t.Place.Owner]
}

func (l *listener) issued(t *job.Transfer) {
	own, ends, target := job.Attached[transfer](&t.Attachments), endsOf(t), t.Target
	if base, reached := l.rank.Reach(t.Place); reached && t.Separate == 0 {
		target.Base = unsafe.Add(base, t.Displacement)
	} else {
		target.Count = 0
	}
	if t.Hidden = mayBePolled(t, target); t.Hidden {
		if !t.Atomic {
			l.polls.touchStandIn(target.Base, t.Writes)
		}
		if t.Writes {
			l.polls.signal(t.Place.Owner, target.Base)
		}
		if t.Result.Count > 0 {
			own.polled, own.owner = target.Base, l.polls.mailboxOf(t.Place.Owner)
		}
		target.Count = 0
	} else if t.Writes {
		own.changed = target
	}
	if t.Leading { // its signal follows at once
		return
	}
	if !t.Blocking {
		own.open = []access{{t.Origin, false, &ends.origin}, {t.Compare, false, &ends.origin}, {t.Result, true, &ends.origin}}
	}
	switch {
	case t.Atomic:
	case t.Writes:
		own.open = append(own.open, access{target, true, &ends.target})
	case !t.Blocking:
		own.open = append(own.open, access{target, false, &ends.origin})
	}
}

func landed(attached job.Attachments) {
	defer unseen(landing.Unlock)
	t := job.Attached[transfer](&attached)
	if t.polled != nil {
		t.owner.fetched(t.polled)
	}
	if len(t.open) == 0 {
		t.releaseFlags()
	} else {
		leaveOpen(t.open, math.MaxInt, t.releaseFlags)
	}
}

// releaseFlags orders the transfer before a wait that sees it. Of a large one, only the last word can be a flag.
func (t *transfer) releaseFlags() {
	const word = 4
	_, size := t.changed.Span()
	for offset := size - 1; offset >= 0; offset -= word {
		if shm.Release(unsafe.Add(t.changed.Base, offset)); size > mostFlagBytes {
			break
		}
	}
}

func (l *listener) flagRead(f job.Flag) {
	unseen(landing.Lock)
	defer unseen(landing.Unlock)
	base, _ := l.rank.Reach(f.Place)
	shm.Acquire(unsafe.Add(base, f.Displacement))
}

func complete(c job.Completion) {
	q := *job.Attached[queue](c.Queue)
	for target, ends := range q {
		if c.Target != 0 && c.Target != target {
			continue
		}
		if ends.origin.reach(); !c.OriginOnly {
			ends.target.reach()
			delete(q, target)
		}
	}
}
