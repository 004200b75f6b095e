// Package trace records what the ranks of a run do, and writes that as a timeline.
//
// The launcher makes a Recording, a segment of its own that the ranks inherit. They write to it as they
// go and never flush, so it outlives a crash, even of the one process that holds all goroutine ranks.
package trace

import (
	"iter"
	"os"
	"strconv"
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// The limits of a recording.
const (
	MaxEvents  = 1_000_000 // on the timeline, for all ranks together
	MaxWindows = 100       // of one rank
	// MaxTableBytes bounds all that is not on the timeline: names, totals and traffic.
	MaxTableBytes = 256 << 20
	// MaxGroups is the most rows that traffic has. With more ranks, neighbours share one.
	MaxGroups = 64
)

// The entries of a job's settings.
const (
	fileSetting   = "recording" // the descriptor
	detailSetting = "trace"
)

// A Detail is how much is recorded. Each includes the one before.
type Detail string

// The details.
const (
	Notes    Detail = ""
	Totals   Detail = "totals"
	Timeline Detail = "timeline"
)

const layout = 1<<48 | uint64(unsafe.Sizeof(rankRecord{}))<<16 | uint64(unsafe.Sizeof(event{}))

type header struct {
	ranks, texts, notes list
	lastText, lastRun   shm.Word
	noteCount           shm.Word
	events, tableBytes  shm.Word // granted so far
}

// A list is the latest of some nodes, each of which leads to the one before.
type list struct{ shm.Word }

type node[T any] struct {
	next  shm.Offset
	value T
}

// A text is a string's number. Zero is the empty string.
type text uint32

type textRecord struct {
	number text
	size   int
	at     shm.Offset
}

type noteRecord struct {
	finding text // as JSON
	time    int64
}

type rankRecord struct {
	name                              text
	ordinal, run, width               int32
	began, last                       int64
	cut                               int64 // when the timeline had no more room
	busy, waited                      int64 // on the first lane
	computed, computingSince          int64 // in CPU time
	delays                            delays
	moreWindows, finalized, wallClock bool
	chunks, calls, totals             list
	flows, windows, rings             list
}

// An openCall is where a thread is now.
type openCall struct {
	began, waitBegan int64 // zero when there is none
	site             text
	lane             lane
}

// A lane is a track on which no two calls overlap. The host's count up from 0, and streams down from -1.
type lane int32

type total struct {
	site                                text
	calls, time, waited, longest, bytes int64
}

// A Route is a way in which data moves between ranks.
type Route int

// The routes.
const (
	OneSided Route = iota
	Messages
	Collectives
	Routes // their number
)

// A flow is the traffic that one rank has seen between itself and a group.
type flow struct {
	group   int32
	route   int32
	out, in Amount
}

// An Amount is some traffic.
type Amount struct{ Count, Bytes int64 }

// Add adds other to a.
func (a *Amount) Add(other Amount) { a.Count, a.Bytes = a.Count+other.Count, a.Bytes+other.Bytes }

type windowRecord struct {
	id                int64
	name, site, hints text
}

type chunk struct {
	at   shm.Offset
	used int
}

type eventKind uint8

const (
	callEvent eventKind = iota
	waitEvent
	sendEvent
	receiveEvent
	writeEvent
	readEvent
	openEvent
	closeEvent
)

type event struct {
	time  int64
	value int64 // the end of a call or a wait, a message's stamp, or an epoch's window
	size  int64 // bytes moved, or the calls that one slice stands for
	text  text  // a site, or an epoch
	peer  int32 // an ordinal, or Nobody
	lane  lane
	kind  eventKind
}

// now reads the system's monotonic clock, whose zero all processes share. Package time hides that zero.
//
//go:linkname now runtime.nanotime
func now() int64

// A Recording is the launcher's end of one run's record.
type Recording struct {
	processes
	segment      *shm.Segment
	began, ended int64
}

// Start makes an empty recording, whose clock starts now.
func Start() (*Recording, error) {
	segment, err := shm.Create(layout, shm.SizeOf[header](1))
	if err != nil {
		return nil, err
	}
	return &Recording{segment: segment, began: now(), processes: processes{exits: map[string]Process{}, tails: map[string][]byte{}}}, nil
}

// Offer fills in a job's settings, and gives the file that its processes must have as fd.
func (r *Recording) Offer(settings map[string]string, fd int, detail Detail) *os.File {
	settings[fileSetting], settings[detailSetting] = strconv.Itoa(fd), string(detail)
	return r.segment.File()
}

// Stop notes that the last process has ended.
func (r *Recording) Stop() { r.ended = now() }

// Close frees the recording, which may be nil.
func (r *Recording) Close() {
	if r != nil {
		_ = r.segment.Close() // nothing was stored, so nothing can be lost
	}
}

// each visits a list from its latest node. It panics on a list that has been made a loop.
func each[T any](segment *shm.Segment, l *list) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for at, count := shm.Offset(l.Load()), 0; at != 0; count++ {
			if count > MaxTableBytes/minBlock {
				panic("a list has no end")
			}
			n := shm.At[node[T]](segment, at)
			if !yield(&n.value) {
				return
			}
			at = n.next
		}
	}
}
