package job

import (
	"slices"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/shm"
)

// A Prover looks for a loop in a process that nothing inside the process can end.
type Prover interface {
	// Alone reports whether the program's other threads all wait for this one.
	Alone() bool
	// Begin reports whether the stage can be tried. It may read budget bytes. Of the segment, only what is exposed is the program's.
	Begin(stage wait.Stage, segment *shm.Segment, exposed []Region, budget int) bool
	// Look is called as each call begins. It gives 0 until it knows, and then Repeats or Idles.
	Look() wait.Verdict
	End()
}

// These bound a search.
const (
	mostCalls   = 4096
	fewestCalls = 16
	mostTargets = 256 // a rank that fetches from more places is reading data
	// A search may read this many bytes for each second that the job has been idle, which takes a few percent of that time.
	bytesPerSecond = 128 << 20
	// A rank that takes more processor time than this for each call is at work.
	idleTime, idleTimePerGoroutine = 100 * time.Microsecond, 5 * time.Microsecond

	mostPlacesShown = 4
)

// queries begins the names of the calls that affect no other rank, besides those that say so with Looked.
var queries = []string{
	"MPI_Test", "MPI_Wait", "MPI_Request_get_status", "MPI_Comm_rank", "MPI_Comm_size", "Request.Test", "Request.Wait",
	"shmem_my_pe", "shmem_n_pes", "shmem_fence", "shmem_quiet", "shmem_ctx_quiet",
}

// An inquiry is the state of a rank that has done nothing but poll since the supervisor asked.
type inquiry struct {
	*Rank
	asked     wait.Inquiry
	since     time.Time
	onlyLooks bool // the current call
	search    *loopSearch
	// The rank has heard of it halfway through the current call. That may yet undo what it has begun, as a failed try for a lock does.
	overheard bool
}

type loopSearch struct {
	began        time.Time
	used         time.Duration // by the process
	calls, polls int
	targets      map[Place]bool
	proving      bool
}

// UnderInquiry reports whether the rank is suspected of polling in vain.
func (r *Rank) UnderInquiry() bool { return r.inquiry != nil }

// Looked says that the current call changes nothing that another rank could notice, unless Acted follows.
func (r *Rank) Looked() {
	if r.inquiry != nil {
		r.inquiry.onlyLooks = true
	}
}

// Acted says that the rank has changed something, so that the job is not stuck.
func (r *Rank) Acted() {
	if r.inquiry != nil && !r.inquiry.overheard {
		r.Job.header.Inquiry.Store(0)
		r.inquiry.end()
	}
}

// Fetched is Looked for a call that reads a few bytes of a rank's memory. It is for a rank that is UnderInquiry.
func (r *Rank) Fetched(from Place, describe func() Reason) {
	if s := r.inquiry.search; s != nil {
		s.targets[from] = true
	}
	r.polled(describe)
}

// polled follows a poll that has found nothing, if the supervisor has ever asked anything.
func (r *Rank) polled(describe func() Reason) {
	h := r.Job.header
	if asked := wait.Inquiry(h.Inquiry.Load()); asked != 0 && r.inquiry == nil && r.record.waits.Actors.Load() == 1 {
		r.inquiry = &inquiry{Rank: r, since: time.Now(), overheard: asked.Stage() == wait.Watch}
		r.reviewCalls()
	}
	if r.Looked(); r.inquiry != nil && r.inquiry.search != nil {
		r.inquiry.search.polls++
	}
	if query := h.Query.Load(); query != 0 {
		r.replyAsPoller(query, describe)
	}
}

// replyAsPoller names the calls that the rank keeps repeating, each in a Sleeper that never sleeps.
func (r *Rank) replyAsPoller(query int64, describe func() Reason) {
	p := &r.pollers
	if p.query != query {
		p.query, p.calls = query, p.calls[:0]
	}
	if len(p.calls) == mostPlacesShown || len(p.calls) > 0 && r.inquiry == nil || slices.Contains(p.calls, r.call) {
		return
	}
	if len(p.calls) == len(p.sleepers) {
		s, err := r.record.waits.Sleepers.Push(r.Job.Segment, wait.Sleeper{Polls: true})
		r.MustFit(err)
		p.sleepers = append(p.sleepers, s)
	}
	var reason Reason
	if describe != nil {
		reason = describe()
	}
	reason.Detail = strings.TrimSpace(reason.Detail + " (polling)")
	r.reply(p.sleepers[len(p.calls)], query, reason)
	p.calls = append(p.calls, r.call)
}

// pollers holds the replies to the latest query.
type pollers struct {
	query    int64
	calls    []call
	sleepers []*wait.Sleeper
}

func (q *inquiry) entered() {
	asked := wait.Inquiry(q.Job.header.Inquiry.Load())
	if asked == 0 || q.record.waits.Actors.Load() != 1 {
		q.end()
		return
	}
	q.onlyLooks, q.overheard = false, false
	// Transfers that a seeded run has held back since before the inquiry must land first.
	if asked != q.asked && (asked.Stage() == wait.Watch || q.record.waits.Holding.Load() == 0) {
		q.begin(asked)
	} else if q.search != nil && q.record.waits.Verdict(asked) == 0 {
		q.look()
	}
}

func (q *inquiry) left() {
	if !q.onlyLooks && !slices.ContainsFunc(queries, func(prefix string) bool { return strings.HasPrefix(q.call.name, prefix) }) {
		q.Acted()
	}
}

func (q *inquiry) begin(asked wait.Inquiry) {
	q.endSearch()
	if q.asked = asked; asked.Stage() == wait.Watch {
		q.record.waits.Answer(asked, wait.Idles)
		return
	}
	var exposed []Region
	q.On.Sharing.Announce(&exposed)
	share := min(float64(q.Job.Waits.Cores)/float64(q.Job.Waits.Awake()), 1)
	budget := int(share * bytesPerSecond * time.Since(q.since).Seconds())
	proving := q.Prover != nil && q.Prover.Begin(asked.Stage(), q.Job.Segment, exposed, budget)
	q.search = &loopSearch{began: time.Now(), used: processorTime(), targets: map[Place]bool{}, proving: proving}
	q.ResetPermits() // the search must see every call
}

func (q *inquiry) look() {
	s := q.search
	var verdict wait.Verdict
	if s.calls++; s.proving {
		before := processorTime()
		verdict = q.Prover.Look()
		s.used += processorTime() - before
	}
	if verdict == wait.Idles {
		q.stopProving()
	}
	switch isLong := s.calls >= fewestCalls && time.Since(s.began) > s.began.Sub(q.since); {
	case verdict == wait.Repeats && s.polls > 0:
	case len(s.targets) > mostTargets:
		verdict = wait.Works
	case s.calls < mostCalls && !isLong:
		return
	case q.isAtWork():
		verdict = wait.Works
	default:
		verdict = wait.Idles
	}
	if q.stopProving(); verdict != wait.Repeats || q.asked.Stage() != wait.Prove { // the finding should name every call
		q.endSearch()
	}
	q.record.waits.Answer(q.asked, verdict)
}

func (q *inquiry) isAtWork() bool {
	s, limit := q.search, idleTime
	if q.Prover != nil && !q.Prover.Alone() {
		return true
	}
	if !q.Job.Config.Processes {
		limit += idleTimePerGoroutine * time.Duration(q.Job.header.Ranks.Load())
	}
	// A proof slows the program down, but only follows a search that has found it idle.
	return s.polls == 0 || q.asked.Stage() == wait.Search && processorTime()-s.used > limit*time.Duration(s.calls)
}

func (q *inquiry) stopProving() {
	if q.search.proving {
		q.search.proving = false
		q.Prover.End()
	}
}

func (q *inquiry) endSearch() {
	if q.search != nil {
		q.stopProving()
		q.search = nil
		q.ResetPermits()
	}
}

func (q *inquiry) end() {
	q.inquiry = nil
	q.reviewCalls()
	q.endSearch()
}
