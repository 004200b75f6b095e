// Package deadlock proves that no rank of a job can move, and finds out where each one is.
package deadlock

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A snapshot is one pass over the ranks. Its sums only ever grow, so equal sums mean that nothing moved.
type snapshot struct {
	blocked  bool // every rank is gone or has all its actors asleep, and some are asleep
	episodes int64
	wakes    uint32
}

func takeSnapshot(j *job.Job) (s snapshot, replied bool) {
	query, replied := j.Waits.Query.Load(), true
	for _, r := range j.Ranks() {
		s.wakes += r.Event.Count()
		if r.Gone.Load() != 0 {
			continue
		}
		blocked, allReplied := s.add(j, r, query)
		if !blocked {
			return snapshot{}, false
		}
		s.blocked, replied = true, replied && allReplied
	}
	return s, replied
}

// add counts a rank's episodes, and reports whether all its actors are asleep.
func (s *snapshot) add(j *job.Job, r *wait.Record, query int64) (blocked, replied bool) {
	var asleep, others int64
	replied = true
	for sleeper := range r.Sleepers.All(j.Segment) {
		episode := sleeper.Episode.Load()
		s.episodes += episode
		if episode%2 == 1 {
			asleep++
			others = max(others, sleeper.Others.Load())
			replied = replied && sleeper.Replied.Load() == query
		}
	}
	return asleep > 0 && asleep >= r.Actors.Load()+others && r.Holding.Load() == 0, replied
}

// query has every sleeping thread look again and say what it waits for. It returns the wakes it made.
func query(j *job.Job) (wakes uint32) {
	j.Waits.Query.Add(1)
	for id := range j.Ranks() {
		j.Wake(id)
		wakes++
	}
	return wakes
}

// A Detector proves a deadlock: all threads slept before a query, each then found its
// condition still false, and none has left its wait or been woken by anybody else since.
type Detector struct {
	last    snapshot
	queried bool
	polls   pollWatch
}

// Check takes the proof a step further, and gives the finding once it is complete.
func (d *Detector) Check(j *job.Job) *finding.Finding {
	if !d.queried && j.Schedule.Busy() { // a query must not disturb the order of a seeded run that is merely slow
		return d.polls.check(j)
	}
	now, replied := takeSnapshot(j)
	switch {
	case !now.blocked || now != d.last:
		d.last, d.queried = now, false
	case !d.queried:
		d.last.wakes += query(j)
		d.queried = true
	case replied:
		// A wake can slip behind the pass that saw the last reply, but not behind the next.
		if again, _ := takeSnapshot(j); again == now && !expire(j) {
			return report(j)
		}
	}
	return d.polls.check(j)
}

func report(j *job.Job) *finding.Finding {
	f := finding.OfDeadlock(positions(j))
	f.Advice = append(f.Advice, howToBuffer(j)...)
	return f
}

// expire times out the waits that can, and reports whether there are any.
func expire(j *job.Job) (found bool) {
	for id, r := range j.Ranks() {
		for sleeper := range r.Sleepers.All(j.Segment) {
			if sleeper.Replied.Load() == j.Waits.Query.Load() && sleeper.Expires {
				if !found {
					j.Waits.Expiries.Add(1)
				}
				found = true
				j.Wake(id)
			}
		}
	}
	return found
}

// Whereabouts asks every rank where it is, and reports that under the given headline.
func Whereabouts(j *job.Job, kind finding.Kind, headline string) *finding.Finding {
	const period, limit = 50 * time.Millisecond, 500 * time.Millisecond
	query(j)
	for began, waiting := time.Now(), true; waiting && time.Since(began) < limit; waiting = awaitsReplies(j) {
		time.Sleep(period)
	}
	return finding.OfPositions(kind, headline, positions(j))
}

func awaitsReplies(j *job.Job) bool {
	for _, r := range j.Ranks() {
		for sleeper := range r.Sleepers.All(j.Segment) {
			if sleeper.Asleep() && sleeper.Replied.Load() != j.Waits.Query.Load() {
				return true
			}
		}
	}
	return false
}

var idleDetails = map[job.State]string{job.Starting: ", not yet initialized", job.Finalized: ", already finalized"}

// positions says where each thread was at the last query.
func positions(j *job.Job) (all []finding.Position) {
	described := map[job.Site]finding.Side{}
	for id, r := range j.Ranks() {
		p := finding.Position{ID: int64(id), Rank: j.WorldRank(id), World: j.WorldOf(id).Number(), Detail: "already ended"}
		if r.Gone.Load() == 0 {
			p.Detail = "running" + idleDetails[j.State(id)]
		}
		for _, sleeper := range r.Replies(j.Segment, j.Waits.Status) {
			site := job.Site(sleeper.Site)
			if _, known := described[site]; !known {
				described[site] = j.Side(id, site, "")
			}
			p.Waits, p.Call, p.Stack, p.Detail, p.Peer = true, described[site].What, described[site].Stack, sleeper.Detail(), int64(sleeper.Peer)
			all = append(all, p)
		}
		if !p.Waits {
			all = append(all, p)
		}
	}
	return all
}
