package job

import (
	"fmt"
	"iter"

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
	bell      bell
	inbox     shm.Word
	eagerRing shm.Word
	sleepers  shm.Word // waits that may be asleep
	watchers  shm.Word // those among them that are on plain memory
	world     shm.Offset
	rank      int32
	node      int32
	command   int32
	_         int32

	state   shm.Word
	gone    shm.Word
	actors  shm.Word
	holding shm.Word // transfers have yet to land
	waiters shm.Word // first of a list that only grows
	history shm.Word
	door    shm.Door
	seat    seat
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

const (
	worldRequested = iota
	worldStarted
	worldRefused
)

type worldRecord struct {
	next     shm.Word
	state    shm.Word
	number   int // 0 for the first, and counting up
	size     int
	records  shm.Offset
	commands blob
	refusal  blob
	spawner  ID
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

// Parent is what the spawning rank passed to Spawn, or 0 in the first world.
func (w World) Parent() shm.Offset { return w.record.parent }

func (j *Job) newWorld(commands []Command) (shm.Offset, error) {
	size := 0
	for _, command := range commands {
		size += command.Count
	}
	last := int(j.header.ranks.Add(int64(size)))
	if limit, kind := j.Config.limit(); last > limit {
		j.header.ranks.Add(-int64(size))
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
	rank, parking := 0, j.addParkings(size)
	for index, command := range commands {
		for range command.Count {
			r := j.record(w.ID(rank))
			r.world, r.rank, r.command = at, int32(rank), int32(index)
			r.node = int32(rank * max(j.Config.Nodes, 1) / size)
			r.bell.parking = int32(parking + rank)
			r.seat.bell.parking = r.bell.parking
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

// all visits every rank that was or will be started, in order.
func (j *Job) all() iter.Seq2[ID, *record] {
	return func(yield func(ID, *record) bool) {
		for w := range j.worlds() {
			for rank := range w.Size() {
				if id := w.ID(rank); !yield(id, j.record(id)) {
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
	j.record(id).gone.Store(1)
	if j.Config.Seeded {
		j.vacate(id)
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

// Sleepers is 0 while a rank looks at what it waits for without being rung. Read it after the change, and
// after a fence.
func (j *Job) Sleepers(id ID) *shm.Word { return &j.record(id).sleepers }

// History leads to the race checker's record of accesses to a rank's memory.
func (j *Job) History(id ID) *shm.Word { return &j.record(id).history }

// Name words a rank for a person: "rank 3".
func (j *Job) Name(id ID) string {
	r := j.record(id)
	return fmt.Sprintf("rank %d%s", r.rank, j.world(r.world).suffix())
}

func (w World) suffix() string {
	if w.record.number == 0 {
		return ""
	}
	return fmt.Sprintf(" of spawn %d", w.record.number)
}

// Ordinal numbers the ranks of all worlds from 0, in the order in which they were started.
func (j *Job) Ordinal(id ID) int {
	r := j.record(id)
	ordinal, own := int(r.rank), j.world(r.world)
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
	return &w.job.record(w.ID(0)).watchers, shm.SizeOf[record](1)
}
