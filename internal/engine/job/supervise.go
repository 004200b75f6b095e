package job

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	// tick only decides when the supervisor looks, never what it concludes.
	tick        = 50 * time.Millisecond
	answerLimit = 500 * time.Millisecond
)

// Supervision is what a launcher asks of Supervise.
type Supervision struct {
	Timeout time.Duration // 0 for none
	// Start starts the ranks of a spawned world, which run the commands in order. It is nil if none can be.
	Start func(World, []Command) error
}

// Supervise watches the job until it fails or Stop is called, and returns its failure or nil.
// It ends the job on a deadlock or a timeout, and starts the worlds that ranks spawn.
func (j *Job) Supervise(s Supervision) *Failure {
	bell, began := &j.header.supervisor, time.Now()
	var watch deadlockWatch
	var stalls stallWatch
	var races raceWatch
	for {
		seen := bell.rings.Load()
		if j.header.ended.Load() != 0 || j.stopped.Load() {
			return j.Failure()
		}
		j.startRequested(s.Start)
		if j.Config.Seeded {
			stalls.tend(j)
		}
		switch {
		case races.overdue(j):
			j.End(Failure{Status: finding.Race.Status()})
		case watch.deadlocked(j):
			if !j.expire() {
				j.EndWith(j.deadlock())
			}
		case s.Timeout > 0 && time.Since(began) >= s.Timeout:
			j.EndWith(j.Whereabouts(finding.Timeout, "the job was still running after "+s.Timeout.String()))
		default:
			j.sleep(bell, seen, tick)
		}
	}
}

// Stop makes Supervise return.
func (j *Job) Stop() {
	j.stopped.Store(true)
	j.ring(&j.header.supervisor)
}

// A census is one pass over the ranks. Its sums only ever grow, so equal sums mean that nothing moved.
type census struct {
	blocked  bool // every rank is gone or has all its actors asleep, and some are asleep
	episodes int64
	rings    uint32
}

func (j *Job) census() (c census, answered bool) {
	inquiry, answered := j.header.inquiry.Load(), true
	for _, r := range j.all() {
		c.rings += r.bell.rings.Load()
		if r.gone.Load() != 0 {
			continue
		}
		var asleep, others int64
		for w := range j.waiters(r) {
			episode := w.episode.Load()
			c.episodes += episode
			if episode%2 == 1 {
				asleep++
				others = max(others, w.others.Load())
				answered = answered && w.answered.Load() == inquiry
			}
		}
		if asleep == 0 || asleep < r.actors.Load()+others || r.holding.Load() != 0 {
			return census{}, false
		}
		c.blocked = true
	}
	return c, answered
}

// inquire has every sleeping thread look again and say what it waits for. It returns the rings it made.
func (j *Job) inquire() (rings uint32) {
	j.header.inquiry.Add(1)
	for id := range j.all() {
		j.Wake(id)
		rings++
	}
	return rings
}

// A deadlockWatch proves a deadlock: all threads slept before an inquiry, each then found its
// condition still false, and none has left its wait or been rung by anybody else since.
type deadlockWatch struct {
	last     census
	inquired bool
}

func (d *deadlockWatch) deadlocked(j *Job) bool {
	now, answered := j.census()
	switch {
	case !now.blocked || now != d.last:
		*d = deadlockWatch{last: now}
	case !d.inquired && j.header.schedule.running.Load() != 0:
		// An inquiry must not disturb the order of a seeded run that is merely slow.
	case !d.inquired:
		d.last.rings += j.inquire()
		d.inquired = true
	case answered:
		// A ring can slip behind the pass that saw the last answer, but not behind the next.
		again, _ := j.census()
		return again == now
	}
	return false
}

// Expiries counts the times that nothing but the timeout of a wait could move the job on.
func (j *Job) Expiries() int64 { return j.header.expiries.Load() }

// expire times out the waits that can, and reports whether there are any.
func (j *Job) expire() (found bool) {
	for id, r := range j.all() {
		for w := range j.waiters(r) {
			if w.asleep() && w.expires {
				if !found {
					j.header.expiries.Add(1)
				}
				found = true
				j.Wake(id)
			}
		}
	}
	return found
}

// Whereabouts asks every rank where it is, and reports that under the given headline.
func (j *Job) Whereabouts(kind finding.Kind, headline string) *finding.Finding {
	j.inquire()
	for began := time.Now(); time.Since(began) < answerLimit; {
		time.Sleep(tick)
		if !j.awaitsAnswers() {
			break
		}
	}
	return j.describePositions(kind, headline, j.positions())
}

func (j *Job) awaitsAnswers() bool {
	inquiry := j.header.inquiry.Load()
	for _, r := range j.all() {
		for w := range j.waiters(r) {
			if w.asleep() && w.answered.Load() != inquiry {
				return true
			}
		}
	}
	return false
}
