package bridge

import (
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/shm"
)

// As in internal/check/race/hooks/race.h.
const (
	granuleBits = 10
	filterSize  = 1 << 20
)

const (
	eventLoad = iota
	eventStore
	eventRelease
	eventAcquire
	eventThreadEnd
	eventWatch
	eventFlag
	eventFree
)

type raceEvent struct {
	kind, thread uint32
	subject      uint64
	race.Range
}

type raceLink struct {
	take, drain uintptr
	filter      [filterSize]uint16
}

// A raceFeed passes on what the hooks in a program have collected.
type raceFeed struct {
	owner         *Rank
	link          *raceLink
	checker       *race.Checker
	count, thread uint64
	instructions  []instruction
	indices       map[uint64]int
	synced        bool // this call is MPI_Win_sync, or only polls have been made since one
}

// gcPercent keeps the checker's garbage to 1 MiB a rank, where Go's default allows 4.
const gcPercent = 25

// A Device also sees the accesses that the hooks collect, and the reads of flags that HIP adds.
type Device interface {
	Accessed(pc uintptr, name string, at race.Range)
	Flagged(pc uintptr, at race.Range)
}

// Instrument connects the race checker to the hooks' struct link, which is nil in a program without
// them. drain is a C function that a thread calls when it has collected much without making a call.
func (n *Rank) Instrument(checker *race.Checker, link unsafe.Pointer, drain uintptr) bool {
	if link == nil {
		return false
	}
	feed := &raceFeed{owner: n, link: (*raceLink)(link), checker: checker, indices: map[uint64]int{}}
	n.feed = feed
	debug.SetGCPercent(gcPercent)
	checker.Filter, checker.Rank().Entered = feed.filter, feed.read
	feed.link.drain = drain
	feed.read()
	return true
}

func (f *raceFeed) filter(start, end uintptr, delta int) {
	first, last := start>>granuleBits, (end-1)>>granuleBits
	for granule := first; granule <= min(last, first+filterSize-1); granule++ {
		f.link.filter[granule%filterSize] += uint16(delta)
	}
}

func (f *raceFeed) read() {
	r := f.checker.Rank()
	name := r.CallName()
	f.synced = f.synced || name == "MPI_Win_sync"
	first := CallHelper(f.link.take, uintptr(unsafe.Pointer(&f.count)), uintptr(unsafe.Pointer(&f.thread)))
	for events := unsafe.Slice((*raceEvent)(shm.Address(first)), f.count); len(events) > 0; {
		e, used := events[0], 1
		switch r.Thread = int(e.thread); e.kind {
		case eventRelease:
			f.checker.ReleaseKey(e.subject)
		case eventAcquire:
			f.checker.AcquireKey(e.subject)
		case eventThreadEnd:
			f.checker.EndThread()
		case eventWatch:
			f.checker.WatchStack(e.Range)
		case eventFree:
			f.checker.Freed(r.SiteAt("free", uintptr(e.subject)), e.Range)
		case eventFlag:
			f.checker.AcquireKey(e.Start)
			if f.owner.Device != nil {
				f.owner.Device.Flagged(uintptr(e.subject), e.Range)
			}
		default:
			for used < len(events) && events[used].kind <= eventStore && events[used].thread == e.thread {
				used++
			}
			f.accesses(events[:used])
		}
		events = events[used:]
	}
	if f.synced && !slices.Contains(pollingCalls, name) {
		f.synced = false
		f.checker.EndPolling()
	}
	r.Thread = int(f.thread)
}

// pollingCalls are what a loop that polls a window may call. A drain has no name.
var pollingCalls = []string{
	"", "MPI_Win_sync", "MPI_Iprobe", "MPI_Win_flush", "MPI_Win_flush_all", "MPI_Win_flush_local", "MPI_Win_flush_local_all",
}

// accesses takes a thread's loads and stores between two synchronizations, an instruction at a time.
func (f *raceFeed) accesses(events []raceEvent) {
	if f.owner.Device != nil {
		for _, e := range events {
			f.owner.Device.Accessed(uintptr(e.subject), [...]string{eventLoad: "load", eventStore: "store"}[e.kind], e.Range)
		}
	}
	instructions := f.group(events)
	for _, in := range instructions { // first, since a flag orders the accesses that follow it
		if f.synced && !in.write {
			f.checker.NoticePoll(in.pc, in.ranges)
		}
	}
	for _, in := range instructions {
		if f.synced && !in.write {
			f.checker.MaybePoll(in.pc, in.ranges)
		} else {
			f.checker.Plain(in.pc, in.write, in.ranges)
		}
	}
}

type instruction struct {
	pc     uintptr
	write  bool
	ranges []race.Range
}

// group lists the instructions in the order of their first events. The list lasts until the next call.
func (f *raceFeed) group(events []raceEvent) []instruction {
	clear(f.indices)
	list := f.instructions[:0]
	for _, e := range events {
		key := e.subject<<1 | uint64(e.kind)
		index, known := f.indices[key]
		if !known {
			index, f.indices[key] = len(list), len(list)
			list = slices.Grow(list, 1)[:index+1]
			list[index] = instruction{uintptr(e.subject), e.kind == eventStore, list[index].ranges[:0]}
		}
		list[index].ranges = append(list[index].ranges, e.Range)
	}
	f.instructions = list
	return list
}
