// Package job is the ranks of one run: the segment, their worlds and records, each one's calls, and the first
// failure. A Rank is where packages wait, sched and warn are put to work.
//
// A launcher calls Create, starts the ranks of First, and runs a supervisor. Each rank calls Join (a
// goroutine) or JoinInherited (a process), and does all its work through the Rank that it gets.
package job

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/engine/warn"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Limits on the ranks of one job, spawned ones included.
const (
	MaxProcesses        = 4096
	MaxGoroutines       = 1 << 20
	MaxNativeGoroutines = 32000 // each takes two mappings, of which Linux allows 65,530 by default
	MaxChecked          = 4096  // for races, where each rank has a clock with entries for all
)

// layoutVersion changes with the meaning of anything that lives in the segment.
const layoutVersion = 11

const layout = layoutVersion<<48 | uint64(unsafe.Sizeof(header{}))<<16 | uint64(unsafe.Sizeof(record{}))

// Config is what the user asked for. Every rank sees the same one.
type Config struct {
	Size       int
	Processes  bool   // ranks are processes, not goroutines
	Nodes      int    // pretend nodes; 0 means 1
	NoDynamics string // the reason for refusing spawn, connect and accept; empty allows them
	Program    string
	Args       []string
	Keys       []Keys // of each program in the first world
	Universe   int    // MPI_UNIVERSE_SIZE; 0 leaves it unset

	Seeded   bool // run the schedule that Seed names
	Seed     uint64
	Race     bool
	Separate bool     // windows have MPI's separate memory model
	Allow    []string // each a finding.Allowance

	// The Director of a seeded run makes its choices if it is Directed, and else only notes those of the seed.
	Director        *search.Director `json:"-"`
	Directed, Noted bool
	Replays         bool // a saved schedule, in which a rank may take any time, as under a debugger

	Spare *Spare `json:"-"` // may be nil

	// Settings holds the options of layers above this one, by flag name.
	Settings map[string]string
}

// Direct has a director make every choice of the run.
func (c *Config) Direct(d *search.Director) {
	c.Seeded, c.Directed, c.Noted, c.Director = true, true, false, d
}

// Note has a director note the choices of a seeded run.
func (c *Config) Note(d *search.Director) { c.Directed, c.Noted, c.Director = false, true, d }

// Validate refuses a job that is past the limits.
func (c *Config) Validate() error {
	limit, kind := c.limit()
	switch {
	case c.Size < 1:
		return fmt.Errorf("a job needs at least 1 rank, not %d", c.Size)
	case c.Size > limit:
		return fmt.Errorf("%d ranks are too many: the limit is %d %s", c.Size, limit, kind)
	case c.Race && c.Size > MaxChecked:
		return fmt.Errorf("%d ranks are too many for -race: the limit is %d", c.Size, MaxChecked)
	case c.Nodes < 0 || c.Nodes > c.Size:
		return fmt.Errorf("cannot spread %d ranks over %d nodes", c.Size, c.Nodes)
	case c.Processes && runtime.GOOS != "linux":
		return fmt.Errorf("ranks that are processes need Linux, and this is %s", runtime.GOOS)
	}
	return nil
}

func (c *Config) limit() (int, string) {
	if c.Processes {
		return MaxProcesses, "processes"
	}
	return MaxGoroutines, "goroutines"
}

type header struct {
	wait.Status // it shares its cache line with quiet words only
	launcher    int64
	first       shm.Offset
	config      stored.Bytes

	limits     cgroup.Limits // the launcher's, which its ranks share
	_          [32]byte
	supervisor wait.Event
	schedule   sched.Shared
	roots      [rootCount]shm.Word
	warnings   warn.Shared
	inquest    inquest
	failing    shm.Word
	failureLen int64
	failure    [256 << 10]byte
}

// A Root names a word of the header, from which another package hangs its job-wide state.
type Root int

// The roots.
const (
	RootDirectory Root = iota // ports and published names
	RootContexts              // the last context given to a communicator
	RootSpawns
	RootMemory
	RootFiles  // that are checked for races
	RootChecks // this one and the rest are for listeners
	rootCount  = 16
)

// A Job is one process's view of a run.
type Job struct {
	Config   Config
	Segment  *shm.Segment
	Waits    wait.System
	Schedule *sched.Schedule // idle in a plain run
	warn.Log

	header     *header
	sites      siteTable
	allowances []finding.Allowance

	closing sync.RWMutex // keeps timers out of a segment that is being unmapped
	closed  bool

	mutex sync.Mutex
	pins  map[*Pin]struct{}
}

// Create makes a job whose ranks have yet to start.
func Create(config Config) (*Job, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	segment, err := config.Spare.take(shm.SizeOf[header](1))
	if err != nil {
		return nil, err
	}
	shm.At[header](segment, segment.Root()).limits = cgroup.Own()
	j := newJob(segment, config)
	j.header.launcher = int64(os.Getpid())
	if config.Director != nil {
		config.Director.Begin(cast{j})
	}
	if config.Processes {
		j.header.config, err = stored.JSON(segment, config)
	}
	if err == nil && config.Seeded {
		limit, _ := config.limit()
		err = j.Schedule.Start(limit, config.Directed)
	}
	if err == nil {
		j.header.first, err = j.newWorld([]Command{{Program: config.Program, Args: config.Args, Count: config.Size}})
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func newJob(segment *shm.Segment, config Config) *Job {
	h := shm.At[header](segment, segment.Root())
	j := &Job{Config: config, Segment: segment, Log: warn.Open(segment, &h.warnings, os.Stderr), header: h}
	j.pins, j.sites.sites, j.sites.byStack = map[*Pin]struct{}{}, map[siteKey]Site{}, map[string]Site{}
	j.Allow(config.Allow)
	j.Waits = wait.System{Status: &h.Status, Processes: config.Processes, Cores: int64(max(h.limits.UsableCores(), 1))}
	j.Waits.AddParkings(1) // the supervisor's
	j.Schedule = sched.Open(scheduledJob{j}, segment, &h.schedule, &j.Waits, config.Seed)
	return j
}

// Close frees the job. No goroutine may use it or its memory afterwards.
func (j *Job) Close() {
	j.release()
	_ = j.Segment.Close() // nothing was stored, so nothing can be lost
}

func (j *Job) release() {
	j.closing.Lock()
	defer j.closing.Unlock()
	j.closed = true
	for pin := range j.pins {
		pin.pinner.Unpin()
	}
}

// Root is the word that a package keeps its job-wide state behind.
func (j *Job) Root(root Root) *shm.Word { return &j.header.roots[root] }

// Capacity is the most memory that the job could ever have. The segment is sparse and would accept any size,
// only for the program to be killed when it touches it.
func (j *Job) Capacity() int { return min(machineCapacity(), j.header.limits.Memory) }

var machineCapacity = sync.OnceValue(shm.Capacity)

// Supervisor is the event on which the supervisor sleeps.
func (j *Job) Supervisor() *wait.Event { return &j.header.supervisor }
