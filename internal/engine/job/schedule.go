package job

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// joinSchedule returns when the rank may run.
func (r *Rank) joinSchedule() {
	plain := &sched.Plain{Rank: scheduledRank{r}, Record: &r.record.waits}
	if r.scheduler = plain; r.Job.Config.Seeded {
		seeded := r.Job.Schedule.NewSeeded(plain, shm.Offset(r.ID), r.World.Number(), int(r.record.rank))
		r.scheduler, r.seeded, r.threaded = seeded, true, true // threaded for the timer of Hold
		r.reviewCalls()
		if r.Job.Config.Directed || r.Job.Config.Noted {
			r.joinSteps()
		}
		r.mutex.Lock()
		defer r.leaveThreaded()
		seeded.Join()
	}
}

// TakesTurns reports whether InTurn has an effect.
func (r *Rank) TakesTurns() bool {
	if seeded, found := r.scheduler.(*sched.Seeded); found && !r.directed {
		r.scheduler = &sched.Turns{Seeded: seeded}
	}
	turns, found := r.scheduler.(*sched.Turns)
	return found && turns.Active()
}

// InTurn takes the life of a goroutine that is about to start for a GPU stream. In a seeded run, that then takes turns with the host.
func (r *Rank) InTurn(life func()) func() {
	if !r.TakesTurns() {
		return life
	}
	turns := r.scheduler.(*sched.Turns)
	turn := turns.Add()
	return func() {
		r.Aside(func() { turns.Await(turn) })
		life()
		r.Aside(turns.Retire)
	}
}

// Choose picks one of n options.
func (r *Rank) Choose(choice sched.Choice, n int) int {
	if !r.seeded { // the plain scheduler's answer, without a call
		return 0
	}
	return r.scheduler.Choose(choice, n)
}

// Hesitate may let the other ranks of a seeded run go first. It goes with the taking of a lock, since
// a rank that never waits would be done with its locks before any other asked for one.
func (r *Rank) Hesitate() {
	if !r.directed && r.Choose(sched.ChooseUnbuffered, 2) == 1 {
		r.giveWay(1, nil)
	}
}

// StandBack lets every other rank go first.
func (r *Rank) StandBack() { r.scheduler.Yield() }

// Step is a step of the run that is no call: the rank has read memory that it may be waiting on. It goes in an Aside.
func (r *Rank) Step() {
	const period = 16
	r.stopIfEnded()
	r.scheduler.Enter()
	if r.directed {
		r.steps.pause(search.UsesAtomics)
	} else if r.polls++; r.polls%period == 0 {
		r.scheduler.Yield()
	}
	r.scheduler.Leave()
}

// Linger has land called in the end, for transfers that the rank holds back. Those of a directed rank land as steps.
func (r *Rank) Linger(land func()) {
	if !r.directed {
		r.scheduler.Hold(land)
	}
}

// scheduledRank is a sched.Rank.
type scheduledRank struct{ *Rank }

func (r scheduledRank) Yield()       { r.yield() }
func (r scheduledRank) StopIfEnded() { r.stopIfEnded() }

func (r scheduledRank) Sleep(e *wait.Event, seen uint32, limit time.Duration, interruptible bool) bool {
	defer r.resume(r.release())
	if !interruptible {
		return r.Job.Waits.Sleep(e, seen, limit, nil)
	}
	return r.Job.Waits.Sleep(e, seen, limit, r.Process)
}

func (r scheduledRank) Receive(closed <-chan struct{}, limit time.Duration) bool {
	defer r.resume(r.release())
	select {
	case <-closed:
		return true
	case <-time.After(limit):
		return false
	}
}

func (r scheduledRank) FromTimer(f func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Job.closing.RLock()
	defer r.Job.closing.RUnlock()
	if !r.Job.closed && r.Job.header.Ended.Load() == 0 {
		f()
	}
}

// scheduledJob is a sched.Job.
type scheduledJob struct{ *Job }

func (j scheduledJob) Progress(task shm.Offset) (finalized, gone bool) {
	return j.State(ID(task)) == Finalized, j.record(ID(task)).waits.Gone.Load() != 0
}

func (j scheduledJob) MayNotRepeat(task shm.Offset, what string) {
	if j.Config.Directed {
		j.endUnsearchable(j.Name(ID(task)) + " " + what)
	} else if j.FirstTime("may not repeat") {
		j.Print(&finding.Finding{Kind: finding.Warning, Headline: j.Name(ID(task)) + " " + what + "; " + warn.MayNotRepeat})
	}
}
