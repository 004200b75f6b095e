package bridge

import (
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/loop"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/shm"
)

// A hostLink is what core/host does for a process whose ranks are goroutines.
type hostLink struct { //c:host
	reserve      uintptr   `c:"const char *(*)(size_t ranks)"`
	clear        uintptr   `c:"void (*)(void)"`
	create       uintptr   `c:"struct rank *(*)(size_t number)"`
	resume       uintptr   `c:"void (*)(struct rank *)"`
	interrupt    uintptr   `c:"void (*)(struct rank *)"`
	closeStreams uintptr   `c:"void (*)(void)"`
	raceLink     uintptr   `c:"void *(*)(struct rank *)"`
	drainRaces   uintptr   `c:"void (*)(void)"`
	findModule   uintptr   `c:"const char *(*)(const void *, uintptr_t *)"`
	unwind       uintptr   `c:"size_t (*)(uintptr_t, uintptr_t, uintptr_t, struct unwound *, size_t)"`
	enter        uintptr   `c:"uint64_t (*)(int, int, const void *, uint64_t *)"`
	heap         *heapLink `c:"void *"`
}

// Why a fiber has paused, if not for a call of an API.
const ( //c:host
	fiberReturned API = -1 - iota // from the callee
	fiberEnded
	fiberWrites // its arguments are the bytes, and its function the descriptor
	fiberSleeps // for so many nanoseconds
)

// A fiber runs a rank's own code. Its goroutine resumes it, and it pauses for each call. It is C's memory.
type fiber struct { //c:host
	api      API `c:"int64_t"`
	function int
	caller   uintptr
	args     *Args `c:"uint64_t *"`
	crossing Crossing
	result   uint64

	// Go may have it call a function before it gets the result.
	callee uintptr `c:"uintptr_t (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t)"`
	words  [6]uintptr

	// While it is suspected of polling for ever, its calls go through this.
	follow   uintptr `c:"uint64_t (*)(uintptr_t followed, uint64_t call(int, int, const void *, uint64_t *), int, int, const void *, uint64_t *)"`
	followed uintptr

	slotSize     uintptr
	ownStack     loop.Range
	others       [3]loop.Range
	thread       uintptr // as pthread_self names it
	settings     uintptr `c:"const char *"` // for its environment, each ending in a zero
	settingsSize uintptr
	hasInput     bool

	waitStatus int32
	badAddress uintptr
	depth      uintptr
	stack      [24]uintptr // at a crash
}

// A host is the launch.Program of this process.
type host struct {
	*hostLink
	newRank func(*job.Rank) *Rank
}

// Host makes this process that of all ranks. It does not return.
func Host(link unsafe.Pointer, newRank func(*job.Rank) *Rank) {
	h := host{(*hostLink)(link), newRank}
	moduleFinder, unwinder, heapHooks = h.findModule, h.unwind, h.heap
	go launch.Host(h) // this goroutine is tied to its thread
	select {}
}

func (h host) Reserve(ranks int) error {
	if text := CallHelper(h.reserve, uintptr(ranks)); text != 0 {
		return errors.New(String(shm.Address(text)))
	}
	return nil
}

func (h host) Clear() {
	CallHelper(h.clear)
	for left := new(programMemory); left.takeFree(0); { // the next job's ranks would take them for their own
	}
}

func (h host) NewGuest(seat *launch.Seat) launch.Guest {
	at := CallHelper(h.create, uintptr(seat.Number))
	if at == 0 {
		return nil
	}
	g := &guest{fiber: (*fiber)(shm.Address(at)), host: h.hostLink, seat: seat, native: h.newRank(nil)}
	g.native.guest = g
	g.native.Launch = func() job.Launch { return seat.Job.Launch(seat.ID) }
	return g
}

// A guest is a rank that is a goroutine.
type guest struct {
	*fiber
	host     *hostLink
	seat     *launch.Seat
	native   *Rank
	settings string
}

func (g *guest) address() uintptr { return uintptr(unsafe.Pointer(g.fiber)) }

func (g *guest) Run() {
	debug.SetPanicOnFault(true)
	g.settings = strings.Join(g.seat.Settings(), "\x00") + "\x00"
	g.fiber.settings, g.settingsSize = uintptr(unsafe.Pointer(unsafe.StringData(g.settings))), uintptr(len(g.settings))
	g.hasInput = g.seat.Number == 0
	defer func() {
		if g.api != fiberEnded { // the job has ended first
			g.call(g.host.closeStreams, [6]uintptr{})
		}
	}()
	g.serve()
}

// serve runs the fiber until its callee returns. If the rank ends, so does the goroutine.
func (g *guest) serve() uint64 {
	for {
		switch HelperTrampoline(g.host.resume, [6]uintptr{g.address()}); g.api {
		default:
			g.result = g.native.Dispatch(g.api, g.function, g.caller, g.args)
		case fiberReturned:
			return g.result
		case fiberEnded:
			runtime.Goexit()
		case fiberWrites:
			g.native.acted()
			g.seat.Write(g.function-1, unsafe.Slice((*byte)(shm.Address(uintptr(g.args[0]))), g.args[1]))
		case fiberSleeps:
			if g.result = 0; g.args[0] == 0 {
				g.seat.Job.Waits.Yield()
			} else {
				g.sleep(time.Duration(g.args[0]))
			}
		}
		g.callee = 0
	}
}

func (g *guest) call(function uintptr, words [6]uintptr) uintptr {
	outer := g.crossing
	g.callee, g.words = function, words
	result := g.serve()
	g.api, g.crossing = Core, outer
	return uintptr(result)
}

func (g *guest) sleep(length time.Duration) {
	select {
	case <-time.After(length):
	case <-g.seat.Interrupted:
		for _, frame := range unwindFrom(g.crossing, len(g.stack)) {
			g.stack[g.depth] = frame.pc
			g.depth++
		}
		g.api = fiberEnded
		runtime.Goexit()
	}
}

func (g *guest) join() *job.Rank {
	r := g.seat.Job.Join(g.seat.ID)
	r.Guest, r.Prover = true, g.newProver()
	r.Copy = job.ProgramCopy{Start: g.ownStack.End, Size: g.others[2].Start - g.ownStack.End, FromFirst: uintptr(g.seat.Number) * g.slotSize}
	return r
}

func (g *guest) newProver() job.Prover {
	return NewGuestProver(&loop.Fiber{
		Thread: g.thread, Entry: g.host.enter, Stack: g.ownStack, Others: g.others, Ranks: g.seat.Job.Config.Size,
		Follow: func(function, argument uintptr) { g.follow, g.followed = function, argument },
	})
}

func (g *guest) Interrupt() { CallHelper(g.host.interrupt, g.address()) }

func (g *guest) Ending() (ending launch.Ending, isOwn bool) {
	ending = launch.Ending{Status: syscall.WaitStatus(g.waitStatus), BadAddress: g.badAddress}
	for _, pc := range g.stack[:g.depth] {
		if place := placeOf(pc); place != "" && !strings.Contains(place, "/libsimrun_host.so+") {
			ending.Places = append(ending.Places, place)
		}
	}
	return ending, g.api == fiberEnded
}
