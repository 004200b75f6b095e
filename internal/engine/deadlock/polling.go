package deadlock

import (
	"fmt"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	polling = "polling"

	// The first search follows an idle time of firstSearch, and each later one twice that of the last.
	watchAfter  = 200 * time.Millisecond
	firstSearch = 320 * time.Millisecond
	warnAfter   = 5 * time.Second
)

// A pollWatch proves a deadlock in which some ranks poll. While the other ranks sleep and none changes anything, each
// of them first finds its state to repeat. Once all have, each proves that it repeats by itself.
type pollWatch struct {
	asked, last wait.Inquiry
	since       time.Time // that nothing has happened
	nextSearch  time.Duration
	sleepers    snapshot
	verdict     wait.Verdict // once it is time to report, and the ranks have been queried
	replied     bool
	warned      bool
}

// survey gives the most hopeful answer, or 0 unless every rank has answered or is blocked. The snapshot is of the latter.
func survey(j *job.Job, asked wait.Inquiry) (verdict wait.Verdict, sleepers snapshot, replied bool) {
	query, replied := j.Waits.Query.Load(), true
	for _, r := range j.Ranks() {
		if r.Gone.Load() != 0 {
			continue
		}
		if answer := r.Verdict(asked); answer != 0 {
			if verdict == 0 || answer < verdict {
				verdict = answer
			}
			replied = replied && slices.ContainsFunc(r.Replies(j.Segment, j.Waits.Status), func(s *wait.Sleeper) bool { return s.Polls })
			continue
		}
		blocked, allReplied := sleepers.add(j, r, query)
		if !blocked {
			return 0, snapshot{}, false
		}
		if replied = replied && allReplied; r.Watching.Load() == 0 { // any atomic wakes a wait on memory
			sleepers.wakes += r.Event.Count() - uint32(query)
		}
	}
	return verdict, sleepers, replied
}

func (p *pollWatch) check(j *job.Job) *finding.Finding {
	if p.since.IsZero() || wait.Inquiry(j.Waits.Inquiry.Load()) != p.asked {
		p.callOff(j)
	}
	if p.asked == 0 {
		if time.Since(p.since) >= watchAfter && !j.Allowed(polling) {
			p.ask(j, wait.Watch)
		}
		return nil
	}
	verdict, sleepers, replied := survey(j, p.asked)
	switch stage := p.asked.Stage(); {
	case stage == wait.Watch && p.nextSearch == 0 && verdict != 0:
		p.sleepers, p.since, p.nextSearch = sleepers, time.Now(), firstSearch
	case verdict == 0:
	case sleepers != p.sleepers:
		p.callOff(j)
	case stage == wait.Watch:
		if time.Since(p.since) >= p.nextSearch {
			p.nextSearch *= 2
			p.ask(j, wait.Search)
		}
	case stage == wait.Search && verdict == wait.Repeats:
		p.ask(j, wait.Prove)
	case p.verdict == 0 && (verdict == wait.Repeats || verdict == wait.Idles && !p.warned && time.Since(p.since) >= warnAfter):
		p.verdict = verdict
		query(j)
	case p.verdict == 0:
		p.ask(j, wait.Watch)
	case !p.replied: // one more look gives each rank the time to name all the calls of its loop
		p.replied = replied
	default:
		return p.report(j)
	}
	return nil
}

func (p *pollWatch) report(j *job.Job) *finding.Finding {
	switch {
	case wait.Inquiry(j.Waits.Inquiry.Load()) != p.asked, p.verdict == wait.Repeats && expire(j):
		p.callOff(j)
	case p.verdict == wait.Repeats:
		f := report(j)
		f.Advice = append(f.Advice, "Each rank that polls keeps coming back to the same state, and nothing that it looks at can change.")
		return f
	default:
		idle := time.Since(p.since).Truncate(time.Second)
		f := finding.OfPositions(finding.Warning, fmt.Sprintf("every rank has only polled or waited for %v, so the job may hang", idle), positions(j))
		f.Check, f.Advice = polling, []string{"It goes on, since a loop may give up by itself. If that is intended, pass -allow polling."}
		j.Print(f)
		p.warned = true
		p.ask(j, wait.Watch)
	}
	return nil
}

func (p *pollWatch) ask(j *job.Job, stage wait.Stage) {
	p.last, p.verdict, p.replied = p.last.Next(stage), 0, false
	j.Waits.Inquiry.CompareAndSwap(int64(p.asked), int64(p.last)) // unless a rank has called it off
	p.asked = p.last
}

func (p *pollWatch) callOff(j *job.Job) {
	j.Waits.Inquiry.Store(0)
	*p = pollWatch{last: p.last, since: time.Now(), warned: p.warned}
}
