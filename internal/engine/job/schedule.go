package job

import (
	"container/heap"
	"fmt"
	"time"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// schedule is what the ranks of a seeded run share. One rank has the turn, and the others sleep.
type schedule struct {
	lock       shm.Word
	arrived    shm.Word // no turn is given until this equals the number of ranks
	running    shm.Word // an ID
	outside    shm.Word // the departure with which the running rank went back to its program, or 0
	departures shm.Word
	steps      int64 // calls made in turn
	moves      int64 // times that a program has run, and so may have stored to memory
	floor      int64 // below every priority
	ready      shm.Offset
	count      int
	lookers    int // blocked ranks that are restless
}

// A seat is a rank's place in the schedule.
type seat struct {
	bell     bell
	state    shm.Word
	priority int64
	// A restless rank waits on plain memory, or holds transfers back. It gets the turn once more
	// before the job counts as idle.
	restless bool
	nudged   bool
	lookedAt int64
}

const (
	seatEmpty = iota
	seatReady
	seatRunning
	seatBlocked
	seatBeside // it ran too long without a call, and runs on without the turn until its next
	seatFree   // it has threads, and takes no more turns
	seatGone
)

// A rank that stays in its own code this long may be waiting there for another.
const (
	stallLimit     = 100 * time.Millisecond
	exitStallLimit = time.Second // ending a process takes a while, and waits for nobody
)

func (j *Job) startSchedule() (err error) {
	limit, _ := j.Config.limit()
	j.header.schedule.ready, err = j.Segment.AllocRaw(shm.SizeOf[ID](limit))
	return err
}

// lockSchedule fails only once the job has ended, when the holder may have been killed.
func (j *Job) lockSchedule() bool {
	for !j.header.schedule.lock.CompareAndSwap(0, 1) {
		if j.header.ended.Load() != 0 {
			return false
		}
		j.yield()
	}
	return true
}

// unlockSchedule first gives the turn to the best ready rank, if nobody has it.
func (j *Job) unlockSchedule() {
	s := &j.header.schedule
	var next *seat
	if j.turnIsFree() {
		if s.count == 0 {
			j.nudgeRestless()
		}
		if s.count > 0 {
			id := heap.Pop(readyQueue{j}).(ID)
			next = &j.record(id).seat
			s.outside.Store(0)
			s.running.Store(int64(id))
			next.state.Store(seatRunning)
		}
	}
	s.lock.Store(0)
	if next != nil {
		j.ring(&next.bell)
	}
}

func (j *Job) turnIsFree() bool {
	s := &j.header.schedule
	return s.running.Load() == 0 && s.arrived.Load() == j.header.ranks.Load()
}

func (j *Job) makeReady(id ID) {
	seat := &j.record(id).seat
	if seat.state.Load() == seatBlocked && seat.restless {
		j.header.schedule.lookers--
	}
	seat.state.Store(seatReady)
	heap.Push(readyQueue{j}, id)
}

// nudgeRestless readies the restless ranks that have not looked since a program last ran.
func (j *Job) nudgeRestless() {
	s := &j.header.schedule
	if s.lookers == 0 {
		return
	}
	for id, r := range j.all() {
		if seat := &r.seat; seat.state.Load() == seatBlocked && seat.restless && seat.lookedAt != s.moves {
			seat.nudged = true
			j.makeReady(id)
		}
	}
}

// rouse is the schedule's half of Ring.
func (j *Job) rouse(id ID) {
	if j.lockSchedule() {
		if j.record(id).seat.state.Load() == seatBlocked {
			j.makeReady(id)
		}
		j.unlockSchedule()
	}
}

// vacate is the schedule's half of Gone. It takes no lock, so the supervisor passes the turn on.
func (j *Job) vacate(id ID) {
	if j.record(id).seat.state.CompareAndSwap(seatEmpty, seatGone) {
		j.header.schedule.arrived.Add(1)
	}
	j.ring(&j.header.supervisor)
}

// A stallWatch is the supervisor's part in the schedule.
type stallWatch struct {
	step  int64
	since time.Time
}

// tend takes the turn from a rank that has ended, or that keeps it too long.
func (w *stallWatch) tend(j *Job) {
	s := &j.header.schedule
	if !j.lockSchedule() {
		return
	}
	defer j.unlockSchedule()
	id, step := ID(s.running.Load()), s.outside.Load()
	if id == 0 {
		return
	}
	r, limit := j.record(id), stallLimit
	if j.State(id) == Finalized {
		limit = exitStallLimit
	}
	switch {
	case r.gone.Load() != 0:
		r.seat.state.Store(seatGone)
	case step == 0 || step != w.step:
		*w = stallWatch{step, time.Now()}
		return
	case time.Since(w.since) < limit:
		return
	default:
		r.seat.state.Store(seatBeside)
		if s.count+s.lookers > 0 {
			j.mayNotRepeat(fmt.Sprintf("%s made no call for %v, so the next rank runs beside it", j.Name(id), limit))
		}
	}
	s.moves++
	s.running.Store(0)
}

func (j *Job) mayNotRepeat(why string) {
	if j.FirstTime("may not repeat") {
		_, _ = fmt.Fprintln(j.Stderr, &finding.Finding{Kind: finding.Warning, Headline: why + "; this run may not repeat"})
	}
}

// readyQueue is the heap of ready ranks, the highest priority first.
type readyQueue struct{ j *Job }

func (q readyQueue) ids() []ID {
	s := &q.j.header.schedule
	return shm.Slice[ID](q.j.Segment, s.ready, s.count)
}

func (q readyQueue) Len() int { return q.j.header.schedule.count }

func (q readyQueue) Less(a, b int) bool {
	return q.j.record(q.ids()[a]).seat.priority > q.j.record(q.ids()[b]).seat.priority
}

func (q readyQueue) Swap(a, b int) { ids := q.ids(); ids[a], ids[b] = ids[b], ids[a] }

func (q readyQueue) Push(id any) {
	q.j.header.schedule.count++
	q.ids()[q.Len()-1] = id.(ID)
}

func (q readyQueue) Pop() any {
	id := q.ids()[q.Len()-1]
	q.j.header.schedule.count--
	return id
}
