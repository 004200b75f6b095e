package job

import (
	"math/rand/v2"
	"slices"
	"time"
)

// fairSteps bounds how long ranks can keep another from running, or transfers from landing.
const fairSteps = 512

// A player is a rank's own part in a seeded run.
type player struct {
	strategy
	random *rand.Rand
	away   bool // a thread has given the turn up, and sleeps
	free   bool
	steps  int64

	lingering []func()
	timer     *time.Timer
}

// takeSeat returns when the rank first has the turn.
func (r *Rank) takeSeat() {
	j, seat := r.Job, &r.record.seat
	stream := uint64(r.World.record.number+1)<<32 | uint64(r.record.rank)
	r.player = &player{strategy: j.strategy, random: rand.New(rand.NewPCG(j.Config.Seed, stream))}
	r.threaded = true // for the timer of Linger
	r.mutex.Lock()
	defer r.leaveThreaded()
	if seat.priority = int64(r.player.direction) * int64(stream); seat.priority == 0 {
		seat.priority = r.player.random.Int64() >> 1
	}
	if !j.lockSchedule() {
		return
	}
	j.header.schedule.floor = min(j.header.schedule.floor, seat.priority)
	j.header.schedule.arrived.Add(1)
	j.makeReady(r.ID)
	j.unlockSchedule()
	r.awaitTurn(false)
	r.stopIfEnded()
}

// takesTurns is false in a plain run, and from the moment that two of a rank's threads are in calls at once.
func (r *Rank) takesTurns() bool {
	p, j, seat := r.player, r.Job, &r.record.seat
	if p == nil || p.free {
		return false
	}
	if !p.away {
		return true
	}
	p.free = true
	j.mayNotRepeat(j.Name(r.ID) + " makes calls from several threads")
	// The sleeping thread leaves the schedule when it next has the turn.
	j.rouse(r.ID)
	j.ring(&seat.bell)
	return false
}

// step is the start of a call, where a rank of higher priority takes over.
func (r *Rank) step() {
	j, s, seat, p := r.Job, &r.Job.header.schedule, &r.record.seat, r.player
	if !j.lockSchedule() {
		return
	}
	s.steps++
	s.moves++
	switch {
	case s.steps%fairSteps == 0 || slices.Contains(p.demotions, s.steps):
		r.demote()
	case p.restless:
		seat.priority = p.random.Int64() >> 1
	}
	r.pass(false, false)
	if p.steps++; p.steps%fairSteps == 0 {
		r.landLingering()
	}
}

func (r *Rank) demote() {
	s := &r.Job.header.schedule
	s.floor--
	r.record.seat.priority = s.floor
	r.Job.nudgeRestless()
}

// pollTurn lets every other rank run before this one polls again.
func (r *Rank) pollTurn() {
	if r.Job.lockSchedule() {
		r.demote()
		r.pass(false, false)
	}
	r.stopIfEnded()
}

// blockTurn gives the turn up until the bell has rung since seen, or the thread holds a signal.
func (r *Rank) blockTurn(seen uint32, onMemory bool) (signalled bool) {
	j, seat := r.Job, &r.record.seat
	if !j.lockSchedule() {
		return false
	}
	seat.restless, seat.nudged = onMemory || len(r.player.lingering) > 0, false
	seat.lookedAt = j.header.schedule.moves
	if len(r.player.lingering) > 0 {
		seat.lookedAt-- // its transfers have yet to land
	}
	signalled = r.pass(r.record.bell.rings.Load() == seen, onMemory || r.multiple)
	r.stopIfEnded()
	if seat.nudged {
		r.landLingering()
	}
	return signalled
}

// pass unlocks the schedule, and returns when the rank has the turn.
func (r *Rank) pass(blocked bool, looks bool) (signalled bool) {
	j, s, seat := r.Job, &r.Job.header.schedule, &r.record.seat
	if seat.state.Load() == seatRunning {
		s.outside.Store(0)
		if ready := (readyQueue{j}).ids(); !blocked && (len(ready) == 0 || j.record(ready[0]).seat.priority <= seat.priority) {
			j.unlockSchedule()
			return false
		}
		if j.Config.Processes {
			awaitRelay()
		}
		s.running.Store(0)
	}
	if !blocked {
		j.makeReady(r.ID)
	} else if seat.state.Store(seatBlocked); seat.restless {
		s.lookers++
	}
	j.unlockSchedule()
	return r.awaitTurn(looks)
}

// awaitTurn sleeps. If it looks, it also asks for the turn now and then while nobody has it, since
// what it waits for may then come from outside the schedule. A signal makes it ask too, since handlers run in turn.
func (r *Rank) awaitTurn(looks bool) (signalled bool) {
	j, s, seat, p := r.Job, &r.Job.header.schedule, &r.record.seat, r.player
	p.away = true
	current := r.release()
	for {
		seen := seat.bell.rings.Load()
		if seat.state.Load() == seatRunning || j.header.ended.Load() != 0 {
			break
		}
		var limit time.Duration
		if looks {
			limit = lastLook
		}
		if signalled {
			j.sleep(&seat.bell, seen, limit)
		} else if signalled = r.doze(&seat.bell, seen, limit); signalled {
			j.rouse(r.ID)
		}
		if looks && s.running.Load() == 0 && j.lockSchedule() {
			if j.turnIsFree() && seat.state.Load() == seatBlocked {
				j.makeReady(r.ID)
			}
			j.unlockSchedule()
		}
	}
	r.resume(current)
	p.away = false
	if p.free && j.lockSchedule() {
		seat.state.Store(seatFree)
		s.running.Store(0)
		j.unlockSchedule()
	}
	return signalled
}

// leaveTurn is the end of a call, from which the time without a call is counted.
func (r *Rank) leaveTurn() {
	if s := &r.Job.header.schedule; ID(s.running.Load()) == r.ID && !r.player.away {
		s.outside.Store(s.departures.Add(1))
	}
}

// Linger registers the landing of transfers that a seeded run holds back. A program may count on them
// to land in the end, so land is called once: when nothing else can happen, or after many calls, or
// from a timer if the rank stays in its own code.
func (r *Rank) Linger(land func()) {
	p := r.player
	p.lingering = append(p.lingering, land)
	r.record.holding.Store(1)
	if p.timer == nil {
		p.timer = time.AfterFunc(stallLimit, r.landStalled)
	}
}

func (r *Rank) landStalled() {
	j, p := r.Job, r.player
	r.mutex.Lock()
	defer r.mutex.Unlock()
	j.closing.RLock()
	defer j.closing.RUnlock()
	if j.closed || j.header.ended.Load() != 0 || len(p.lingering) == 0 {
		p.timer = nil
		return
	}
	if p.free || r.record.seat.state.Load() == seatBeside {
		r.landLingering()
	}
	p.timer.Reset(stallLimit / 2)
}

func (r *Rank) landLingering() {
	lingering := r.player.lingering
	r.player.lingering = nil
	for _, land := range lingering {
		land()
	}
	r.record.holding.Store(0)
	if len(lingering) > 0 && r.Job.lockSchedule() {
		r.Job.header.schedule.moves++
		r.Job.unlockSchedule()
	}
}
