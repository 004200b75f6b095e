package job

import (
	"os"
	"runtime"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
)

// A Face is the side of a rank on which the user's program runs.
type Face interface {
	// Locate turns a pc into a place for package source. A pc of 0 asks for the place of the user's call
	// that this thread is in now.
	Locate(pc uintptr) string
	// Stack appends the pcs of this thread's frames, outward from the one that was given to Enter. It gives
	// none if that is not on this thread's stack.
	Stack(pc uintptr, buffer []uintptr) []uintptr
	// Exit stops the calling thread of a rank whose job has ended.
	Exit(status int)
}

// A Process is a native program, whose signals and threads are its own.
type Process interface {
	wait.Signals
	// OtherThreads counts the user's threads besides the first, which are not announced
	// through AddActors. It is asked only when one of them could end a wait.
	OtherThreads() int
}

// A Rank is one rank's own state. Everything that takes or holds a Rank must be used between Enter
// and Leave, unless it says otherwise.
type Rank struct {
	Job   *Job
	ID    ID
	World World

	// A face sets these once the rank has joined, and Process only if the rank has one to itself.
	Face    Face
	Process Process
	Prover  Prover
	// Guest is set for a native rank that is a goroutine. It has one thread, whatever level it asks for.
	Guest bool
	// Copy is where a guest has its copy of the program.
	Copy ProgramCopy
	// Clocks is nil unless the job looks for races.
	Clocks Clocks

	// Witness gives an inquest the statement of a thread that waits for this reason.
	Witness func(Reason) any
	// Thread tells the user's threads apart, for a listener that can see them. It is kept across a wait.
	Thread int
	// Handler is set by the MPI face for the length of each call.
	Handler Handler
	// Unyielding turns GiveWay off, for a caller that gives way by itself.
	Unyielding bool
	// TakeLock is set while a window has postponed the taking of a lock.
	TakeLock func()
	// DeliverMail is set once the rank has a mailbox.
	DeliverMail func()

	record               *record
	call                 call
	recentSites          []cachedSite
	siteOfCall           siteOfCall
	siteMisses           int
	stack                []uintptr // scratch, as is stackKey
	stackKey             []byte
	warned, passed       map[warning]bool
	advancers            []Advancer
	spare                []*wait.Sleeper // that no thread is asleep in
	scheduler            sched.Scheduler
	number               int // of the current call
	calls                int
	pace                 wait.Pace
	smallPool, largePool pool
	repeated             repeatedWarning
	polls, writes        uint
	accessible           bool
	inquiry              *inquiry
	waiting              map[int]bool // by number, the calls that wait; nil until a Turn is taken
	ownSites             map[Site]bool
	pollers              pollers
	finalizing           bool
	steps                *steps
	timers               timers

	strict   bool
	seeded   bool
	directed bool
	threaded bool // calls take the mutex
	watched  bool
	inFull   bool // it is threaded, watched, or under an inquiry
	multiple bool // threads come and go unannounced
	mutex    sync.Mutex
	On       Events
	_        Padding
}

// Padding ends a struct that a rank writes at every call. Go would put that of another goroutine rank in
// the same cache line, which doubles the time of a short call.
type Padding [64]byte

// Join makes the caller the given rank of a job in this process. In a seeded run it waits until it is dispatched.
func (j *Job) Join(id ID) *Rank {
	record := j.record(id)
	r := &Rank{Job: j, ID: id, World: j.world(record.world), record: record, strict: j.Strict(), recentSites: make([]cachedSite, fewSites)}
	r.pace = j.Waits.NewPace(int(j.header.launcher), int(record.rank), &record.inbox)
	record.waits.Actors.Store(1)
	record.state.Store(int64(Joined))
	r.threaded = j.Config.Race // any of the program's threads may report its accesses
	r.reviewCalls()
	r.joinSchedule()
	return r
}

// StandFor gives the only rank of a job the number and the node that it has in a real library's.
func (r *Rank) StandFor(number, node int) { r.record.rank, r.record.node = int32(number), int32(node) }

// SetState tells the launcher whether the rank may now exit (Finalized) or not (Joined).
func (r *Rank) SetState(state State) {
	if state == Finalized {
		r.timers.finish()
	}
	r.record.state.Store(int64(state))
}

// BeginToFinalize counts the rank among those of its world that have, and reports whether a signal handler is
// doing it. Such a rank may be anywhere in its sequence of collectives, so it cannot meet the others.
func (r *Rank) BeginToFinalize() (abruptly bool) {
	w := r.World
	if abruptly = r.Process != nil && r.Process.InHandler(); abruptly {
		w.record.abrupt.Store(1)
	}
	if !r.finalizing {
		r.finalizing = true
		w.record.finalizing.Add(1)
	}
	if w.FinalizedAbruptly() {
		for rank := range w.Size() {
			r.Job.Wake(w.ID(rank))
		}
	}
	return abruptly
}

// FinalizedAbruptly reports that every rank has begun to finalize, and one at least in a signal handler.
func (w World) FinalizedAbruptly() bool {
	return w.record.abrupt.Load() != 0 && w.record.finalizing.Load() == int64(w.Size())
}

// Command is the index of the program that this rank runs, among those of its world.
func (r *Rank) Command() int { return int(r.record.command) }

// stop leaves a job that has ended. A goroutine keeps the rank's lock only while it runs a call, so
// it unwinds still inside the call, and its deferred Leave lets the others out.
func (r *Rank) stop() {
	status := int(r.Job.header.Ended.Load() - 1)
	switch {
	case r.Face != nil:
		r.Face.Exit(status)
	case r.Job.Config.Processes:
		os.Exit(status)
	}
	runtime.Goexit()
}
