package job

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// Variable is the environment variable through which a process finds its job.
const Variable = "SIMRUN_JOB"

// A Rank is one rank's own state. Everything that takes or holds a Rank must be used between Enter
// and Leave, unless it says otherwise.
type Rank struct {
	Job   *Job
	ID    ID
	World World

	// Locate turns the pc that was given to Enter into "file:line" or "module+0xoffset". A pc of 0
	// asks for the place of the user's call that this thread is in now.
	Locate func(pc uintptr) string
	// Exit stops the calling thread of a rank whose job has ended. By default a process exits and a
	// goroutine unwinds.
	Exit func(status int)
	// OtherThreads counts the user's threads besides the first, for a face that does not announce
	// them through AddActors. It is asked only when one of them could end a wait.
	OtherThreads func() int
	// Signals is set by a face that holds the program's signals back during a call.
	Signals HeldSignals

	// Checker is the race checker's state. Entered, if set, runs at the start of each call under it, and
	// may set Thread to tell the user's threads apart.
	Checker any
	Entered func()
	Thread  int
	// Handler is set by the MPI face for the length of each call.
	Handler Handler
	// Unyielding turns GiveWay off, for a caller that gives way by itself.
	Unyielding bool
	// Observer is nil unless the job is traced.
	Observer Observer

	record      *record
	call        call
	recentSites [8]cachedSite
	warned      map[warning]bool
	advancers   []Advancer
	waiters     []*waiter // not in use
	player      *player   // nil in a plain run
	token       int
	pace        Pace
	polls       uint
	doorOpen    bool
	finalizing  bool

	threaded bool // calls take the mutex
	multiple bool // threads come and go unannounced
	mutex    sync.Mutex
	_        Padding
}

// Padding ends a struct that a rank writes at every call. Go would put that of another goroutine rank in
// the same cache line, which doubles the time of a short call.
type Padding [64]byte

// Join makes the caller the given rank of a job in this process. In a seeded run it waits for its turn.
func (j *Job) Join(id ID) *Rank {
	record := j.record(id)
	r := &Rank{Job: j, ID: id, World: j.world(record.world), record: record}
	r.pace = Pace{core: -1, cores: int64(j.cores), rank: int64(record.rank), job: &j.header.vitals, inbox: &record.inbox}
	record.actors.Store(1)
	record.state.Store(int64(Joined))
	if NewObserver != nil {
		r.Observer = NewObserver(r)
	}
	r.threaded = j.Config.Race // any of the program's threads may report its accesses
	if j.Config.Seeded {
		r.takeSeat()
	}
	return r
}

// Environment is the entry that makes a process the given rank, if it has the segment's file as fd.
func Environment(id ID, fd int) string { return fmt.Sprintf("%s=%d:%d", Variable, fd, id) }

// inheritance reads Variable. The ID is 0 if that is not set.
func inheritance() (fd int, id ID, err error) {
	if text := os.Getenv(Variable); text != "" {
		if _, err := fmt.Sscanf(text, "%d:%d", &fd, &id); err != nil {
			return 0, 0, fmt.Errorf("%s is %q, which simrun did not set", Variable, text)
		}
	}
	return fd, id, nil
}

// openJob takes over a descriptor of another process's segment.
func openJob(fd int) (*Job, error) {
	segment, err := shm.Open(os.NewFile(uintptr(fd), "shared memory"), layout)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	j := newJob(segment)
	return j, json.Unmarshal(j.load(j.header.config), &j.Config)
}

// JoinInherited makes this process the rank that its environment names. It returns nil if it names none.
func JoinInherited() (*Rank, error) {
	fd, id, err := inheritance()
	if id == 0 {
		return nil, err
	}
	j, err := openJob(fd)
	if err != nil {
		return nil, err
	}
	tieToLauncher()
	if !j.record(id).state.CompareAndSwap(int64(Starting), int64(Joined)) {
		return nil, fmt.Errorf("another process has already been %s of this job", j.Name(id))
	}
	j.strategy = strategyOf(j.Config.Seed)
	r := j.Join(id)
	if j.crowded() {
		r.pace.skips = 1 // the first wait is for ranks that are still starting
	}
	j.Segment.Unmappable = func(err error) { r.Fail(fault.Failed(fault.NoMem, "%v", err)) }
	return r, nil
}

// SetState tells the launcher whether the rank may now exit (Finalized) or not (Joined).
func (r *Rank) SetState(state State) { r.record.state.Store(int64(state)) }

// Command is the index of the program that this rank runs, among those of its world.
func (r *Rank) Command() int { return int(r.record.command) }

// stop leaves a job that has ended. A goroutine keeps the rank's lock only while it runs a call, so
// it unwinds still inside the call, and its deferred Leave lets the others out.
func (r *Rank) stop() {
	status := int(r.Job.header.ended.Load() - 1)
	switch {
	case r.Exit != nil:
		r.Exit(status)
	case r.Job.Config.Processes:
		os.Exit(status)
	}
	runtime.Goexit()
}
