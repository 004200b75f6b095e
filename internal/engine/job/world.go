package job

import (
	"fmt"
	"iter"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// An ID names a rank throughout the job, whichever world it is in. It is the offset of its record.
type ID shm.Offset

// State is how far a rank has come.
type State int64

// The states, in order.
const (
	Starting State = iota
	Joined
	Finalized
)

// record is the part of a rank that others can see.
type record struct {
	task      sched.Task // first, so that its offset is the ID
	door      shm.Door
	inbox     shm.Word
	eagerRing shm.Word
	waits     wait.Record
	world     shm.Offset
	rank      int32
	node      int32
	command   int32
	state     shm.Word
	history   shm.Word
	backlog   shm.Word
	returned  shm.Offset
	picked    shm.Word // the step that a director wants it to take
	_         Padding  // a rank that waits in C watches the inbox, and not this
	mail      Mail
	_         Padding
}

// A Command is one program of a world, and the number of ranks that run it.
type Command struct {
	Program string
	Args    []string
	Dir     string
	Env     []string // added to the launcher's
	Count   int
	Keys    Keys
}

type worldRecord struct {
	next     shm.Word
	number   int
	size     int
	records  shm.Offset
	commands stored.Bytes
	parent   shm.Offset
	shared   shm.Word

	finalizing, abrupt shm.Word
}

// A World is a set of ranks that were started together.
type World struct {
	job    *Job
	record *worldRecord
}

func (j *Job) world(at shm.Offset) World { return World{j, shm.At[worldRecord](j.Segment, at)} }

func (j *Job) record(id ID) *record { return shm.At[record](j.Segment, shm.Offset(id)) }

// First is the world that the launcher starts.
func (j *Job) First() World { return j.world(j.header.first) }

// Size is the number of ranks.
func (w World) Size() int { return w.record.size }

// ID names one of the ranks.
func (w World) ID(rank int) ID { return ID(w.record.records) + ID(shm.SizeOf[record](rank)) }

// Shared is a word for the communicator of the whole world.
func (w World) Shared() *shm.Word { return &w.record.shared }

// Parent is what the spawning rank passed to SetParent, or 0 in the first world.
func (w World) Parent() shm.Offset { return w.record.parent }

// SetParent is for a world that has yet to start.
func (w World) SetParent(parent shm.Offset) { w.record.parent = parent }

// Number is 0 for the first world, and counts up.
func (w World) Number() int { return w.record.number }

// WorldOf is a rank's own world.
func (j *Job) WorldOf(id ID) World { return j.world(j.record(id).world) }

// AddWorld makes a world for package spawn to start. Its IDs can be used at once.
func (j *Job) AddWorld(commands []Command) (World, error) {
	at, err := j.newWorld(commands)
	if err != nil {
		return World{}, err
	}
	w := j.world(at)
	w.record.commands, err = stored.JSON(j.Segment, commands)
	for last := j.First(); err == nil; last = j.world(shm.Offset(last.record.next.Load())) {
		if w.record.number = last.record.number + 1; last.record.next.CompareAndSwap(0, int64(at)) {
			break
		}
	}
	return w, err
}

func (j *Job) newWorld(commands []Command) (shm.Offset, error) {
	size := 0
	for _, command := range commands {
		size += command.Count
	}
	last := int(j.header.Ranks.Add(int64(size)))
	if limit, kind := j.Config.limit(); last > limit {
		j.header.Ranks.Add(-int64(size))
		return 0, fmt.Errorf("%d more ranks are too many: the limit is %d %s", size, limit, kind)
	}
	at, err := j.Segment.Alloc(shm.SizeOf[worldRecord](1))
	if err != nil {
		return 0, err
	}
	w := j.world(at)
	w.record.size = size
	if w.record.records, err = j.Segment.Alloc(shm.SizeOf[record](size)); err != nil {
		return 0, err
	}
	rank, parking := 0, j.Waits.AddParkings(size)
	for index, command := range commands {
		for range command.Count {
			r := j.record(w.ID(rank))
			r.world, r.rank, r.command = at, int32(rank), int32(index)
			r.node = int32(rank * max(j.Config.Nodes, 1) / size)
			r.waits.Event.Parking = parking + int32(rank)
			r.task.Event.Parking = r.waits.Event.Parking
			rank++
		}
	}
	return at, nil
}

// SetCommand says which of several programs a rank of the first world runs, before it starts.
func (j *Job) SetCommand(id ID, index int) { j.record(id).command = int32(index) }

func (j *Job) worlds() iter.Seq[World] {
	return func(yield func(World) bool) {
		for at := j.header.first; at != 0; {
			w := j.world(at)
			if !yield(w) {
				return
			}
			at = shm.Offset(w.record.next.Load())
		}
	}
}

// Ranks visits every rank that was or will be started, in order.
func (j *Job) Ranks() iter.Seq2[ID, *wait.Record] {
	return func(yield func(ID, *wait.Record) bool) {
		for w := range j.worlds() {
			for rank := range w.Size() {
				if id := w.ID(rank); !yield(id, &j.record(id).waits) {
					return
				}
			}
		}
	}
}

// State says how far a rank has come.
func (j *Job) State(id ID) State { return State(j.record(id).state.Load()) }

// Gone notes that a rank's process or goroutine has ended, so that it can release nobody.
func (j *Job) Gone(id ID) {
	j.record(id).waits.Gone.Store(1)
	if j.Config.Seeded {
		j.Schedule.Exit(shm.Offset(id))
		j.Waits.Wake(j.Supervisor())
	}
}

// Node is the pretend node of a rank.
func (j *Job) Node(id ID) int { return int(j.record(id).node) }

// WorldRank is a rank's number in its own world.
func (j *Job) WorldRank(id ID) int { return int(j.record(id).rank) }

// Inbox is the head of the list of messages that have been sent to a rank.
func (j *Job) Inbox(id ID) *shm.Word { return &j.record(id).inbox }

// EagerRing leads to the ring in which a rank takes short messages, if it has one.
func (j *Job) EagerRing(id ID) *shm.Word { return &j.record(id).eagerRing }

// Mail leads to the transfers that wait for a rank to apply them.
type Mail struct {
	Box shm.Word
	End shm.Word // 0 while there are none
}

// Mail is that of a rank.
func (j *Job) Mail(id ID) *Mail { return &j.record(id).mail }

// Backlog counts the bytes that a rank has sent without waiting, and that have yet to be received.
func (j *Job) Backlog(id ID) *shm.Word { return &j.record(id).backlog }

// Sleepers is 0 while a rank looks at what it waits for without being woken. Read it after the change, and
// after a fence.
func (j *Job) Sleepers(id ID) *shm.Word { return &j.record(id).waits.Sleeping }

// History leads to the race checker's record of accesses to a rank's memory.
func (j *Job) History(id ID) *shm.Word { return &j.record(id).history }

// Name words a rank for a person: "rank 3".
func (j *Job) Name(id ID) string {
	return fmt.Sprintf("rank %d%s", j.WorldRank(id), finding.OfWorld(j.WorldOf(id).Number()))
}

// NameAs words a rank that the program has addressed by a communicator's number. "rank 5" is always the world's.
func (j *Job) NameAs(id ID, number int) string {
	if number == j.WorldRank(id) {
		return j.Name(id)
	}
	return fmt.Sprintf("%s (%d in the communicator)", j.Name(id), number)
}

// Ordinal numbers the ranks of all worlds from 0, in the order in which they were started.
func (j *Job) Ordinal(id ID) int {
	ordinal, own := j.WorldRank(id), j.WorldOf(id)
	for w := range j.worlds() {
		if w == own {
			break
		}
		ordinal += w.Size()
	}
	return ordinal
}

// Watchers locates, for a face in C, the word of each rank that says whether Touched has anything to do.
func (w World) Watchers() (first *shm.Word, stride int) {
	return &w.job.record(w.ID(0)).waits.Watching, shm.SizeOf[record](1)
}
