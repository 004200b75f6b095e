package bridge

import (
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

const ( //c:race
	granuleBits = 10
	filterSize  = 1 << 20
)

const ( //c:race
	eventLoad = iota
	eventStore
	eventRelease
	eventAcquire
	eventThreadEnd
	eventWatch
	eventFlag
	eventFree
	eventSharedRelease
	eventSharedAcquire
	eventFence
	eventFlagStore
)

// What one of the compiler's atomics does, as the hooks tell the GPU's runtime.
const ( //c:race_atomics ATOMIC_
	Reads = 1 << iota
	Writes
	Compares
	Releases
)

type raceEvent struct { //c:race event
	kind, thread uint32
	subject      uint64 // the pc of an access, or the key of a synchronization
	start, end   uint64
}

func (e raceEvent) bytes() race.Range { return race.Range{Start: e.start, End: e.end} }

type raceLink struct { //c:race link
	// take gives the events so far, which last until the next take, and numbers the calling thread.
	take   uintptr            `c:"struct event *(*)(uint64_t *count, uint64_t *thread)"`
	drain  uintptr            `c:"void (*)(void)"` // set by Go, last: has it take the events now
	filter [filterSize]uint16 // how many watched ranges touch each granule, by hashed address
	shared [filterSize]uint16 // the same for memory that several ranks load and store
	// After each call or fence, this many stores of one word in such memory are shown before they are made.
	flagAllowance, flagsLeft int32
}

// A raceFeed passes on what the hooks in a program have collected.
type raceFeed struct {
	native        *Rank
	rank          *job.Rank
	link          *raceLink
	checker       *race.Checker
	count, thread uint64
	instructions  []instruction
	indices       map[uint64]int
	guesses       [61]int // at the indices, by hash
	spins         bool    // the only thread may be waiting for shared memory to change
	synced        bool    // this call is MPI_Win_sync, or only polls have been made since one
}

// gcPercent keeps the checker's garbage to 1 MiB a rank, where Go's default allows 4.
const gcPercent = 25

func (n *Rank) instrument(checker *race.Checker) bool {
	link, drain := RaceHooks()
	if g := n.guest; g != nil {
		link, drain = shm.Address(CallHelper(g.host.raceLink, g.address())), g.host.drainRaces
	}
	if link == nil {
		return false
	}
	feed := &raceFeed{native: n, rank: n.rank, link: (*raceLink)(link), checker: checker, indices: map[uint64]int{}}
	n.feed = feed
	debug.SetGCPercent(gcPercent)
	checker.Filter = n.WatchAccesses
	checker.Share = feed.share
	n.rank.On.Resumed.Listen(feed.read)
	feed.link.drain = drain
	return true
}

// HasHooks reports whether the program's loads and stores are being shown.
func (n *Rank) HasHooks() bool { return n.feed != nil }

// WatchAccesses has the hooks, if there are any, show (+1) or stop showing (-1) the accesses to some memory.
func (n *Rank) WatchAccesses(start, end uintptr, delta int) {
	if n.feed != nil {
		countGranules(&n.feed.link.filter, start, end, delta)
	}
}

func countGranules(table *[filterSize]uint16, start, end uintptr, delta int) {
	first, last := start>>granuleBits, (end-1)>>granuleBits
	for granule := first; granule <= min(last, first+filterSize-1); granule++ {
		table[granule%filterSize] += uint16(delta)
	}
}

func (f *raceFeed) read(name string) {
	r := f.rank
	first := f.native.callAsRank(HelperTrampoline, f.link.take, [6]uintptr{uintptr(unsafe.Pointer(&f.count)), uintptr(unsafe.Pointer(&f.thread))})
	events := unsafe.Slice((*raceEvent)(shm.Address(first)), f.count)
	f.synced = f.synced || name == "MPI_Win_sync" || len(events) > 0 && events[len(events)-1].kind == eventFence
	if name != "" {
		f.link.flagsLeft = f.link.flagAllowance
	}
	for len(events) > 0 {
		e, used := events[0], 1
		switch r.Thread = int(e.thread); e.kind {
		case eventRelease:
			r.On.KeyReleased.Announce(e.subject)
		case eventAcquire:
			r.On.KeyAcquired.Announce(e.subject)
		case eventThreadEnd:
			f.checker.EndThread()
		case eventWatch:
			f.checker.WatchStack(e.bytes())
		case eventFree:
			r.On.Freed.Announce(job.Free{Site: r.SiteAt("free", uintptr(e.subject)), Start: e.start, End: e.end})
		case eventSharedRelease, eventSharedAcquire, eventFence, eventFlagStore:
			f.shared(e)
		case eventFlag:
			r.On.KeyAcquired.Announce(e.start)
			f.announce(e)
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
	if f.rank.On.Accessed.Heard() {
		for _, e := range events {
			f.announce(e)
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

func (f *raceFeed) announce(e raceEvent) {
	name := [...]string{eventLoad: "load", eventStore: "store", eventFlag: "access"}[e.kind]
	f.rank.On.Accessed.Announce(job.Access{PC: uintptr(e.subject), Name: name, Start: e.start, End: e.end, Flag: e.kind == eventFlag})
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
		guess := &f.guesses[key%uint64(len(f.guesses))]
		index, known := *guess, *guess < len(list) && list[*guess].pc == uintptr(e.subject) && list[*guess].write == (e.kind == eventStore)
		if !known {
			index, known = f.indices[key]
		}
		if !known {
			index, f.indices[key] = len(list), len(list)
			list = slices.Grow(list, 1)[:index+1]
			list[index] = instruction{uintptr(e.subject), e.kind == eventStore, list[index].ranges[:0]}
		}
		*guess = index
		list[index].ranges = append(list[index].ranges, e.bytes())
	}
	f.instructions = list
	return list
}
