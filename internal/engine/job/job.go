// Package job is what the ranks of one run have in common: the segment, a record for each rank, the
// one way to wait, the first failure, and the supervisor that watches for deadlock.
//
// A launcher calls Create, starts the ranks of First, and calls Supervise. Each rank calls Join (a
// goroutine) or JoinInherited (a process), and does all its work through the Rank that it gets.
package job

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/shm"
)

// Limits on the ranks of one job, spawned ones included.
const (
	MaxProcesses  = 4096
	MaxGoroutines = 1 << 20
	MaxChecked    = 4096 // for races, where each rank has a clock with entries for all
)

// layoutVersion changes with the meaning of anything that lives in the segment.
const layoutVersion = 4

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

	Seeded bool // run the schedule that Seed names
	Seed   uint64
	Race   bool
	Allow  []string // checks that do not end the job

	// Settings holds the options of layers above this one, by flag name.
	Settings map[string]string
}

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
	vitals   // they share their cache line with quiet words only
	launcher int64
	first    shm.Offset
	config   blob
	_        [8]byte

	limits     cgroup.Limits // the launcher's, which its ranks share
	_          [40]byte
	supervisor bell
	schedule   schedule
	roots      [rootCount]shm.Word
	notes      shm.Word // the latest
	races      shm.Word
	expiries   shm.Word
	failing    shm.Word
	failureLen int64
	warned     onceTable
	raced      onceTable
	failure    [256 << 10]byte
}

// vitals are what every wait reads.
type vitals struct { //c:wait
	ended   shm.Word
	inquiry shm.Word
	ranks   shm.Word // ever made
}

// A Root names a word of the header, from which another package hangs its job-wide state.
type Root int

// The roots.
const (
	RootDirectory Root = iota // ports and published names
	RootContexts              // the last context given to a communicator
	RootRace
	RootTrace
	rootCount = 16
)

// A Job is one process's view of a run.
type Job struct {
	Config  Config
	Segment *shm.Segment
	// Stderr takes warnings, each in one Write. Set it before any rank joins.
	Stderr io.Writer

	header   *header
	cores    int
	sites    siteTable
	stopped  atomic.Bool
	strategy strategy

	closing sync.RWMutex // keeps timers out of a segment that is being unmapped
	closed  bool

	mutex    sync.Mutex
	parkings atomic.Pointer[[]*parking] // for goroutine ranks; the first is for the supervisor
	pins     map[*Pin]struct{}
}

// Create makes a job whose ranks have yet to start.
func Create(config Config) (*Job, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	segment, err := shm.Create(layout, shm.SizeOf[header](1))
	if err != nil {
		return nil, err
	}
	shm.At[header](segment, segment.Root()).limits = cgroup.Own()
	j := newJob(segment)
	j.Config, j.strategy = config, strategyOf(config.Seed)
	j.header.launcher = int64(os.Getpid())
	if config.Processes {
		j.header.config, err = j.storeJSON(config)
	}
	if err == nil && config.Seeded {
		err = j.startSchedule()
	}
	if err == nil {
		j.header.first, err = j.newWorld([]Command{{Program: config.Program, Args: config.Args, Count: config.Size}})
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	j.First().record.state.Store(worldStarted)
	return j, nil
}

func newJob(segment *shm.Segment) *Job {
	j := &Job{Segment: segment, Stderr: os.Stderr, header: shm.At[header](segment, segment.Root())}
	j.cores = max(j.header.limits.UsableCores(), 1)
	j.parkings.Store(&[]*parking{newParking()})
	return j
}

// Close frees the job. No goroutine may use it or its memory afterwards.
func (j *Job) Close() {
	j.closing.Lock()
	defer j.closing.Unlock()
	j.closed = true
	for pin := range j.pins {
		pin.pinner.Unpin()
	}
	_ = j.Segment.Close() // nothing was stored, so nothing can be lost
}

// Root is the word that a package keeps its job-wide state behind.
func (j *Job) Root(root Root) *shm.Word { return &j.header.roots[root] }

// Capacity is the most memory that the job could ever have. The segment is sparse and would accept any size,
// only for the program to be killed when it touches it.
func (j *Job) Capacity() int { return min(machineCapacity(), j.header.limits.Memory) }

var machineCapacity = sync.OnceValue(shm.Capacity)

// crowded reports whether ranks outnumber cores.
func (j *Job) crowded() bool { return j.header.ranks.Load() > int64(j.cores) }

// A blob is a run of bytes in the segment that never changes.
type blob struct {
	at   shm.Offset
	size int
}

func (j *Job) store(data []byte) (blob, error) {
	at, err := j.Segment.AllocRaw(len(data))
	if err != nil {
		return blob{}, err
	}
	b := blob{at, len(data)}
	copy(j.load(b), data)
	return b, nil
}

func (j *Job) load(b blob) []byte { return shm.Slice[byte](j.Segment, b.at, b.size) }

func (j *Job) storeJSON(value any) (blob, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return blob{}, err
	}
	return j.store(data)
}
