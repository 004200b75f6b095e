package comm

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A Status describes a finished operation.
type Status struct {
	Source, Tag int
	Bytes       int
	Cancelled   bool
}

// EmptyStatus is the status of anything but a receive.
var EmptyStatus = Status{Source: AnySource, Tag: AnyTag}

type requestKind uint8

const (
	kindOther requestKind = iota
	kindSend
	kindReceive
	kindCollective
)

// A Request is an operation in flight. Once it is Done, Finish must be called, or Free.
type Request struct {
	ep        *Endpoint
	kind      requestKind
	done      bool
	listed    bool
	excusable bool // in a directed run, it waits for more than a library must
	awaited   bool // a wait has begun
	status    Status
	err       error
	site      job.Site

	previous, next *Request // in the endpoint's open list

	// For messages.
	buffer        datatype.Buffer
	peer          int
	peerID        job.ID
	tag           int
	key           matchKey
	order         uint64
	span          span     // of the buffer
	queue         *queue   // in which a receive is posted
	ahead, behind *Request // in that
	position      int64    // of a send in its receiver's eager ring; otherwise it has an envelope
	staged        int      // its part of the endpoint's
	envelope      shm.Offset
	stamp         int64
	pin           *job.Pin
	mismatch      *fault.Error
	unbuffered    bool // a send waits for its receive, though it need not
	guarded       bool // a send's buffer must still have this checksum when it is finished
	sum           uint64

	// In a directed run, what its completion needs with any library, and what it needs with every one.
	after, evidence search.Token
	wildcard        *wildcard

	attached    job.Attachments
	participant *participant
	stuckOn     string     // the communicator of a collective that was left in place of a deadlock
	parts       []*Request // it is done when they are, and has the first one's status
	restart     *restart
}

// restart is what makes a request persistent.
type restart struct {
	begin      func() (*Request, error)
	release    func()
	active     bool
	partitions *partitions
}

// NewRequest makes a request that the caller will Complete.
func (ep *Endpoint) NewRequest() *Request { return ep.list(ep.borrow()) }

// borrow gives a request that is not listed, as a blocking call's is not.
func (ep *Endpoint) borrow() *Request {
	q := ep.spare
	if q == nil {
		q = new(Request)
	} else {
		ep.spare, q.next = q.next, nil
		ep.spares--
	}
	q.ep, q.site = ep, ep.Rank.Site()
	return q
}

const mostSpareRequests = 1024

func (ep *Endpoint) reuseRequest(q *Request) {
	if ep.spares < mostSpareRequests {
		parts := q.parts[:0]
		*q = Request{}
		q.parts, q.next, ep.spare = parts, ep.spare, q
		ep.spares++
	}
}

// Recycle lets the memory of a finished request be used again. Nothing may refer to it afterwards.
func (q *Request) Recycle() {
	ep := q.ep
	if ep.Rank.Watched() || ep.Rank.Threaded() { // a listener or a thread still may
		return
	}
	for _, part := range q.parts {
		part.Recycle()
	}
	if q.kind == kindCollective {
		ep.reuseParticipant(q.participant)
	} else {
		ep.reuseRequest(q)
	}
}

// Retire is Finish and Recycle for a message that has ended in the usual way. It does nothing to any other request.
func (q *Request) Retire() (status Status, ended bool) {
	ep := q.ep
	if !q.done || q.kind != kindSend && q.kind != kindReceive || q.err != nil || q.mismatch != nil || !ep.Rank.Unobserved() || q.attached != nil || ep.spares >= mostSpareRequests {
		return Status{}, false
	}
	ep.unlist(q)
	status = q.status
	q.kind, q.done, q.awaited, q.unbuffered, q.buffer, q.span, q.peerID, q.position = kindOther, false, false, false, datatype.Buffer{}, span{}, 0, 0
	q.status, q.key, q.envelope, q.stamp = Status{}, 0, 0, 0
	q.next, ep.spare = ep.spare, q
	ep.spares++
	return status, true
}

// Completed makes a request that is already done.
func (ep *Endpoint) Completed(status Status, err error) *Request {
	q := ep.NewRequest()
	q.Complete(status, err)
	return q
}

// Complete makes a request done.
func (q *Request) Complete(status Status, err error) {
	q.done, q.status, q.err = true, status, err
	if awaited := q.ep.Rank.On.Awaited; awaited.Heard() && q.peerID != 0 {
		awaited(q.peerID)
	}
	if q.ep.Rank.Changed(); q.ep.Rank.Directed() {
		q.ep.Rank.Recheck()
	}
}

// Both makes one request of two, with the status of the first.
func Both(first, second *Request) *Request {
	q := first.ep.NewRequest()
	q.parts = append(q.parts, first, second)
	return q
}

// Persistent makes an inactive request that runs begin at each Start, and release, if any, at Free.
func (ep *Endpoint) Persistent(begin func() (*Request, error), release func()) *Request {
	return &Request{ep: ep, site: ep.Rank.Site(), restart: &restart{begin: begin, release: release}}
}

// IsPersistent reports whether the request outlives Finish.
func (q *Request) IsPersistent() bool { return q.restart != nil }

// Active is false for nil, and for a persistent request that is not started.
func (q *Request) Active() bool { return q != nil && (q.restart == nil || q.restart.active) }

// Start begins a persistent request.
func (q *Request) Start() error {
	switch {
	case q.restart == nil:
		return fault.New(fault.Request, "only a persistent request can be started")
	case q.restart.active:
		if err := q.finishUnawaited(); err != nil {
			return err
		}
	}
	part, err := q.restart.begin()
	if err != nil {
		return err
	}
	q.restart.active, q.parts = true, append(q.parts[:0], part)
	return nil
}

// finishUnawaited is for a request that is started again without a wait, which can work only if it is done.
func (q *Request) finishUnawaited() error {
	active := fault.New(fault.Request, "the request is already active").Advise("Wait for it before starting it again.")
	if q.ep.Rank.Advance(); q.Done() {
		active = active.SurvivedBy(fault.OpenMPI, "request")
	}
	err := q.ep.Rank.Forgive(active)
	if err == nil {
		_, err = q.Finish()
	}
	return err
}

// Site is the call that made the request.
func (q *Request) Site() job.Site { return q.site }

// IsSend reports whether the request is that of a nonblocking send.
func (q *Request) IsSend() bool { return q.kind == kindSend }

// Done reports whether the operation has ended. It does not advance anything.
func (q *Request) Done() bool {
	return q.done || (len(q.parts) > 0 || q.restart != nil) && q.partsDone()
}

func (q *Request) partsDone() bool {
	for _, part := range q.parts {
		if !part.Done() {
			return false
		}
	}
	return len(q.parts) > 0 || !q.Active()
}

// Describe says what an unfinished request waits for.
func (q *Request) Describe() job.Reason {
	if p := q.activePartitions(); p != nil && p.missing > 0 {
		return p.describeMissing(q)
	}
	for _, part := range q.parts {
		if !part.Done() {
			return part.Describe()
		}
	}
	reason := job.Reason{Detail: q.detail(), Peer: q.peerID, About: q}
	if q.kind == kindCollective {
		reason.Peer, reason.Expires = q.participant.firstAbsent(), q.participant.offerToLeave()
	}
	if q.unbuffered || q.kind == kindCollective && q.participant.couldLeave() {
		reason.Unbuffered = q.site
	}
	if r := q.ep.Rank; q.site != r.Site() {
		call, place := r.Job.Describe(q.site)
		reason.Detail = fmt.Sprintf("for %s %s (%s)", call, reason.Detail, finding.BaseName(place))
	}
	return reason
}

func (q *Request) detail() string {
	switch {
	case q.kind == kindCollective:
		return "on " + q.participant.comm.String()
	case q.kind == kindOther || !q.key.isUsers():
		return ""
	case q.kind == kindSend:
		return "to " + q.ep.addressText(q.peerID, q.peer, q.tag)
	default:
		return "from " + q.ep.addressText(q.peerID, q.peer, q.tag)
	}
}

func (ep *Endpoint) addressText(id job.ID, rank, tag int) string {
	who, what := "any rank", "any tag"
	if id != 0 {
		who = ep.Rank.Job.NameAs(id, rank)
	}
	if tag != AnyTag {
		what = fmt.Sprintf("tag %d", tag&MaxTag)
	}
	return who + ", " + what
}

func (q *Request) side() finding.Side { return q.ep.Rank.Job.Side(q.ep.Rank.ID, q.site, q.detail()) }

// Peek gives the outcome of a request that is Done, and leaves it to be finished. Its buffer is the
// program's again.
func (q *Request) Peek() (Status, error) {
	if p := q.activePartitions(); p != nil {
		p.verify(q)
	}
	q.buffer, q.guarded = datatype.Buffer{}, false
	if q.attached != nil {
		q.announceFinish()
	}
	return q.outcome((*Request).Peek)
}

// Finish gives the outcome of a request that is Done, and ends it. A persistent one becomes inactive.
func (q *Request) Finish() (Status, error) {
	if p := q.activePartitions(); p != nil {
		p.verify(q)
	}
	if q.ep.unlist(q); q.ep.Rank.Directed() {
		if q.kind != kindOther {
			q.ep.Rank.Progress()
		}
		q.follow()
	}
	if q.attached != nil {
		q.announceFinish()
	}
	if q.guarded && q.buffer.Checksum() != q.sum {
		q.ep.Rank.BufferChanged(q.site)
	}
	if mismatch := q.mismatch; mismatch != nil {
		q.mismatch = nil
		q.ep.Rank.Survivable("type-mismatch", func() error { return mismatch })
	}
	if q.stuckOn != "" {
		q.reportEarlyExit()
	}
	if q.err != nil {
		q.err = q.ep.Rank.Forgive(q.err)
	}
	status, err := q.outcome((*Request).Finish)
	if q.restart != nil {
		if q.restart.partitions == nil && q.restart.active {
			q.parts[0].Recycle()
		}
		q.restart.active, q.parts = false, q.parts[:0]
	}
	return status, err
}

func (q *Request) announceUse(b datatype.Buffer, write, nonblocking bool) {
	q.ep.Rank.On.Used.Announce(job.Use{Site: q.site, Buffer: b, Request: &q.attached, Write: write, Nonblocking: nonblocking})
}

func (q *Request) announceFinish() {
	q.ep.Rank.On.Finished.Announce(job.Finish{Request: &q.attached, Receive: q.kind == kindReceive, Bytes: q.status.Bytes})
	q.attached = nil
}

// Attachments are those of the rank's listeners.
func (q *Request) Attachments() *job.Attachments { return &q.attached }

func (q *Request) outcome(of func(*Request) (Status, error)) (Status, error) {
	if !q.Active() {
		return EmptyStatus, nil
	}
	status, err := q.status, q.err
	for i, part := range q.parts {
		partStatus, partErr := of(part)
		if i == 0 {
			status = partStatus
		}
		if err == nil {
			err = partErr
		}
	}
	return status, err
}

// Wait waits for the request and finishes it.
func (q *Request) Wait() (Status, error) {
	q.Await()
	return q.Finish()
}

// Await returns once the request is Done, and leaves it to be finished.
func (q *Request) Await() {
	if !q.done {
		q.await()
	}
}

func (q *Request) await() {
	if q.Done() {
		return
	}
	if q.awaited = true; len(q.parts) > 0 {
		q.parts[0].awaited = true
	}
	if r := q.ep.Rank; r.Unobserved() {
		if q.ep.Advance(); q.done { // as is usual, and needs none of a wait's preparations
			r.CheckMail()
			return
		}
	}
	q.ep.Rank.Wait(q)
}

// Test advances, and reports whether the request is Done.
func (q *Request) Test() bool {
	if q.ep.Rank.NotesSteps() {
		return q.ep.TestAll([]*Request{q})
	}
	return q.ep.Rank.PollFor(q.Done, q.Describe)
}

// Free gives a request up. A message in flight still goes.
func (q *Request) Free() error {
	q.requireNoPartitions("freed")
	if q.isCollective() && !q.Done() {
		active := fault.New(fault.Request, "an active collective request cannot be freed").Advise("Wait for it instead.")
		if q.restart == nil {
			active = active.SurvivedBy(fault.MPICH, "request")
		}
		if err := q.ep.Rank.Forgive(active); err != nil {
			return err
		}
	}
	q.abandon()
	for _, part := range q.parts {
		part.abandon()
	}
	if q.restart != nil && q.restart.release != nil {
		q.restart.release()
	}
	return nil
}

func (q *Request) abandon() {
	if q.ep.unlist(q); q.attached != nil {
		q.ep.Rank.On.Abandoned.Announce(&q.attached)
	}
}

func (q *Request) isCollective() bool {
	return q.kind == kindCollective || len(q.parts) > 0 && q.parts[0].isCollective()
}

// Cancel withdraws a message that is not yet matched. The request must still be finished.
func (q *Request) Cancel() error {
	if q.requireNoPartitions("cancelled"); q.ep.Rank.NotesSteps() {
		q.mayHaveMatched()
	}
	switch {
	case !q.Active():
		return q.ep.Rank.Forgive(fault.New(fault.Request, "an inactive request cannot be cancelled").SurvivedBy(fault.OpenMPI, "request"))
	case q.isCollective():
		return fault.New(fault.Request, "a collective request cannot be cancelled")
	case q.kind == kindSend:
		q.ep.cancelSend(q)
	case q.kind == kindReceive && !q.done && q.ep.withdraw(q):
		q.Complete(Status{Source: AnySource, Tag: AnyTag, Cancelled: true}, nil)
		if q.ep.Rank.Directed() {
			q.ep.retractSenders(q)
			q.ep.resolve()
		}
	}
	for _, part := range q.parts {
		_ = part.Cancel() // parts are active, and not collective
	}
	return nil
}

type requestList struct{ first, last *Request }

func (ep *Endpoint) list(q *Request) *Request {
	q.listed, q.previous, ep.idle = true, ep.open.last, false
	if q.previous == nil {
		ep.open.first = q
	} else {
		q.previous.next = q
	}
	ep.open.last = q
	return q
}

func (ep *Endpoint) unlist(q *Request) {
	if !q.listed {
		return
	}
	if q.previous == nil {
		ep.open.first = q.next
	} else {
		q.previous.next = q.next
	}
	if q.next == nil {
		ep.open.last = q.previous
	} else {
		q.next.previous = q.previous
	}
	q.listed, q.previous, q.next = false, nil, nil
}
