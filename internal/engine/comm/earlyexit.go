package comm

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Real libraries let a rank leave a rooted collective once its part is done, and some programs rely on that.
// In a plain run a rank first waits for all members, and goes with a warning if the job would otherwise be
// deadlocked. Once all have come to a line, it leaves that line early, and waits only now and then.

const (
	// earlyExitAfter is for a job that never looks deadlocked, because its other ranks poll or have threads.
	earlyExitAfter = 3 * time.Second
	// A rank that had to leave early leaves this many more collectives without waiting to be told.
	// The limit bounds how far it can run ahead, and so the memory that its data takes.
	earlyExitCalls = 1024
	// A sender that could wait runs this many bytes ahead. Each collective counts as a page at least.
	fullHeadStart, leastLead = 1 << 20, 4 << 10
)

// An expiry is the count of the job's expiries at which a wait may end, or 0.
type expiry int64

func nextExpiry(j *job.Job) expiry { return expiry(j.Waits.Expiries.Load() + 1) }

func (e expiry) expired(j *job.Job) bool { return e != 0 && j.Waits.Expiries.Load() >= int64(e) }

// earlyExit is the state of a participant that could leave before all have arrived.
type earlyExit struct {
	isRooted, mayLeaveEarly bool
	needs                   int // the member that must have arrived
	stuck                   expiry
	// In a directed run, sparse says that data comes only from sources, which are not all the others.
	sparse  bool
	sources []int
}

// planExit comes before the arrival at a rooted collective.
func (a *participant) planExit(needs int) {
	size := a.own().size
	a.isRooted, a.needs = needs != everybody, needs
	switch ep := a.comm.ep; {
	case ep.Rank.Choose(sched.ChooseEarlyExit, 2) == 1:
		a.until = needs
	case needs == everybody:
	case ep.Rank.AllowedHere(job.Buffering):
		a.waitOnlyFor(needs)
	case !a.lenient:
		a.request.excusable = ep.Rank.Directed()
	case (needs != a.comm.index || ep.headStart > 0) && ep.waitedAt.has(a.request.site):
		if a.waitOnlyFor(needs); needs == a.comm.index {
			ep.headStart -= leastLead + size + collectiveSize(len(a.slots))
		}
	case size > EagerLimit*max(a.exchange.role.Sends, 1): // real libraries wait for the receivers of large blocks too
	case ep.earlyExits > 0:
		ep.earlyExits -= 1 + size/EagerLimit
		a.waitOnlyFor(needs)
	default:
		a.mayLeaveEarly = true
	}
}

func (a *participant) noteFullAttendance() {
	ep := a.comm.ep
	if ep.headStart = fullHeadStart; !ep.waitedAt.has(a.request.site) {
		ep.waitedAt.add(a.request.site)
	}
}

// A siteSet answers at once for the few sites of a loop.
type siteSet struct {
	recent [4]job.Site
	all    map[job.Site]bool
}

func (s *siteSet) has(site job.Site) bool {
	recent := &s.recent[int(site)/lineSize%len(s.recent)]
	if *recent != site && s.all[site] {
		*recent = site
	}
	return *recent == site
}

func (s *siteSet) add(site job.Site) {
	if s.all == nil {
		s.all = map[job.Site]bool{}
	}
	s.all[site] = true
}

func (a *participant) waitOnlyFor(member int) {
	if a.until, a.stuck = member, 0; !a.few && member != a.comm.index && a.isAbsent(member) {
		a.record.watched.Store(1)
	}
}

func (a *participant) waitOrLeaveEarly() {
	if ep := a.comm.ep; !ep.Rank.WaitAtMost(&a.request, earlyExitAfter) {
		a.waitOnlyFor(a.needs)
		if a.mayLeave() {
			ep.earlyExits = earlyExitCalls
		}
	}
}

// couldLeave reports whether the member has all that it needs, and yet waits for the others.
func (a *participant) couldLeave() bool {
	return a.isRooted && a.until == everybody && !a.isAbsent(a.needs)
}

// offerToLeave reports whether the member will leave in place of a deadlock.
func (a *participant) offerToLeave() bool {
	if !a.mayLeaveEarly || !a.couldLeave() {
		return false
	}
	a.stuck = nextExpiry(a.comm.ep.Rank.Job)
	return true
}

func (a *participant) noteEarlyExit() {
	if ep := a.comm.ep; a.stuck.expired(ep.Rank.Job) {
		ep.earlyExits = earlyExitCalls
		a.request.stuckOn = a.comm.String()
	}
}

func (q *Request) reportEarlyExit() {
	r, on := q.ep.Rank, q.stuckOn
	q.stuckOn = ""
	r.Warn("early-exit", func() error {
		problem := fault.New(fault.Other, "the job would deadlock if a collective on %s waited for all its ranks", on).
			Advise("Any collective may wait for all. Enter it before anything that waits for a rank which has left it.")
		if q.site != r.Site() {
			problem = problem.With(q.side())
		}
		return problem
	})
}

// AgreeIfAllCome is Agree for a call that real libraries make without the other ranks.
func (c *Comm) AgreeIfAllCome(name string, own error) error {
	if !c.allCome() {
		return own
	}
	return c.Agree(name, own)
}

// allCome reports whether to join the next collective, for a call that can do without it. If other members
// go on to something else, it warns, and the rank never waits at that line again.
func (c *Comm) allCome() bool {
	ep, r := c.ep, c.ep.Rank
	if r.Job.Strict() {
		return true
	}
	if ep.skipped[r.Site()] {
		return false
	}
	at, members := c.nextCollective(), int64(len(c.members))
	record := shm.At[collectiveRecord](ep.segment, at)
	record.watched.Store(1)
	if record.tentative.Add(1) == members {
		return true // and its arrival wakes the rest
	}
	var stuck expiry
	r.WaitFor(func() bool { return c.earliestOf(record, c.slotsOf(at)) >= 0 || stuck.expired(r.Job) }, func() job.Reason {
		stuck = nextExpiry(r.Job)
		return job.Reason{Detail: "on " + c.String(), Expires: r.Lenient()}
	})
	if !withdraw(&record.tentative, members) || !r.Lenient() {
		return true
	}
	var others []finding.Side
	if first := c.earliestOf(record, c.slotsOf(at)); first >= 0 {
		others = append(others, r.Job.Side(c.members[first], job.Site(c.slotsOf(at)[first].site.Load()), ""))
	}
	if ep.skipped == nil {
		ep.skipped = map[job.Site]bool{}
	}
	ep.skipped[r.Site()] = true
	r.Warn("skipped-collective", func() error {
		problem := fault.New(fault.Other, "only some ranks of %s make this collective call", c)
		problem.Others = others
		return problem.Advise("Every rank must make it, even with no data.")
	})
	return false
}

// withdraw takes the caller out of the tentative members, unless all have come.
func withdraw(tentative *shm.Word, members int64) bool {
	for count := tentative.Load(); count < members; count = tentative.Load() {
		if tentative.CompareAndSwap(count, count-1) {
			return true
		}
	}
	return false
}
