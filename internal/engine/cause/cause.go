// Package cause rewords a finding so that it leads with the likely mistake. It runs only in a job that is sure
// to fail, and says nothing where the evidence fits a correct rank as well as a wrong one.
package cause

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	maxWitnesses = 1 << 14 // in a larger job, asking would take longer than the run
	patience     = 5 * time.Second
	answerGap    = 500 * time.Millisecond
)

// A witness is one waiting thread.
type witness struct {
	id, peer job.ID
	site     job.Site
	comm.Statement
}

// An inquest holds the statements of a deadlocked job.
type inquest struct {
	*job.Job
	witnesses []*witness
	of        map[job.ID]*witness // one thread of each rank
	gone      map[job.ID]bool
	absentees map[comm.Meeting][]job.ID
}

// A cause is what to lead with.
type cause struct {
	rank     job.ID
	headline string
	sides    []finding.Side
	advice   string
}

// Explain rewords a deadlock that has just been proved.
func Explain(j *job.Job, f *finding.Finding) *finding.Finding {
	if f.Check != string(finding.Deadlock) || j.Waits.Ranks.Load() > maxWitnesses {
		return f
	}
	q := hold(j)
	if q == nil {
		return f
	}
	for _, find := range []func() *cause{q.nearMiss, q.absentFromCollective, q.crossedCollectives, q.partnerElsewhere} {
		if c := find(); c != nil {
			if j.WorldOf(c.rank) == j.First() {
				f.LeadWith(j.WorldRank(c.rank))
			}
			f.Headline, f.Sides, f.Advice = c.headline, append(f.Sides, c.sides...), append([]string{c.advice}, f.Advice...)
			break
		}
	}
	return f
}

// hold asks again all threads that have answered the last query. It gives nil unless all answer.
func hold(j *job.Job) *inquest {
	q := &inquest{Job: j, of: map[job.ID]*witness{}, gone: map[job.ID]bool{}, absentees: map[comm.Meeting][]job.ID{}}
	var sleepers []*wait.Sleeper
	for id, r := range j.Ranks() {
		q.gone[id] = r.Gone.Load() != 0
		for _, s := range r.Replies(j.Segment, j.Waits.Status) {
			sleepers, q.witnesses = append(sleepers, s), append(q.witnesses, &witness{id: id})
		}
	}
	query, began := ask(j), time.Now()
	for i, s := range sleepers {
		for s.Replied.Load() != query {
			if time.Sleep(time.Millisecond); time.Since(began) > patience || j.Doomed() {
				return nil
			}
		}
		w := q.witnesses[i]
		w.peer, w.site, q.of[w.id] = job.ID(s.Peer), job.Site(s.Site), w
		if json.Unmarshal(s.Statement.In(j.Segment), &w.Statement) != nil {
			return nil
		}
	}
	return q
}

// hasLeft reports whether a rank will never send, receive or join anything but the end.
func (q *inquest) hasLeft(id job.ID) bool {
	return q.gone[id] || q.of[id] != nil && q.of[id].Finalizing
}

// left words the state of ranks that have left.
func (q *inquest) left(ids ...job.ID) string {
	if w := q.of[ids[0]]; w != nil {
		if call, _ := q.Describe(w.site); strings.HasSuffix(strings.ToLower(call), "finalize") {
			return q.Subject(ids, "has", "have") + " reached " + call
		}
	}
	return q.Subject(ids, "has", "have") + " ended"
}

// Mismatch gives a job's pending finding in its final words. It gives nil if the caller can wait, and members are still to come.
func Mismatch(j *job.Job, p *job.Pending, canWait bool) *finding.Finding {
	var m comm.Meeting
	if json.Unmarshal(p.Subject, &m) != nil {
		return p.Finding
	}
	// A seeded run goes on until nothing moves, so that its output repeats.
	if _, absent, _ := m.Attendance(j); canWait && (len(absent) > 0 || j.Config.Seeded) {
		return nil
	}
	p.Finding = m.Mismatch(j, callersAt(j, m))
	_ = j.SetPending(*p) // without room, the first words stand
	return p.Finding
}

// callersAt asks the members of a meeting for their stacks, which a plain run has not taken. One that has left gives none.
func callersAt(j *job.Job, m comm.Meeting) comm.Callers {
	present, _, _ := m.Attendance(j)
	callers := comm.Callers{}
	if j.Strict() || len(present) > maxWitnesses {
		return callers
	}
	query := ask(j)
	for last := time.Now(); len(callers) < len(present) && time.Since(last) < answerGap; time.Sleep(time.Millisecond) {
		for id, r := range j.Ranks() {
			for s := range r.Sleepers.All(j.Segment) {
				var said comm.Statement
				if callers[id] == 0 && s.Replied.Load() == query && json.Unmarshal(s.Statement.In(j.Segment), &said) == nil &&
					said.Meeting != nil && said.Meeting.SlotsAt == m.SlotsAt {
					callers[id], last = job.Site(s.Site), time.Now()
				}
			}
		}
	}
	return callers
}

// ask has every waiting thread leave its statement, and then the number of this query.
func ask(j *job.Job) (query int64) {
	j.OpenInquest()
	query = j.Waits.Query.Add(1)
	for id := range j.Ranks() {
		j.Wake(id)
	}
	return query
}
