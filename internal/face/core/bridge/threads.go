package bridge

import (
	"bytes"
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const mostProcessors = 256

var callers struct {
	sync.Mutex
	count int
}

// Thread tells the rank's threads apart. A guest has one, whichever it runs on.
func (n *Rank) Thread() int {
	if n.guest != nil {
		return 1
	}
	return syscall.Gettid()
}

// welcomeThread runs at a thread's first call. A thread keeps its Go processor while it is back in C, until
// the monitor takes it, and that is slow to look. So each gets one of its own, and one is left for the next.
func welcomeThread() {
	makeRoomForSignals(false)
	callers.Lock()
	defer callers.Unlock()
	if callers.count++; callers.count > 1 && runtime.GOMAXPROCS(0) <= callers.count+1 {
		runtime.GOMAXPROCS(min(2*callers.count+2, mostProcessors))
	}
}

// HasOneThread reports whether Go has nothing to do for the rank but the calls of one thread.
func (n *Rank) HasOneThread() bool {
	callers.Lock()
	defer callers.Unlock()
	return callers.count == 1 && n.joined.Load() && !n.rank.Threaded()
}

// OwnThreads counts those that the library has started without Go.
var OwnThreads atomic.Int32

// makeRoomForSignals grows the goroutine's stack by a large frame, which it does not touch. A signal that
// interrupts Go arrives on that stack, unless the program has asked for a signal stack.
//
//go:noinline
func makeRoomForSignals(never bool) {
	if never {
		var a, b, c, d [120 << 10]byte // Go would put a larger variable on the heap
		keep(&a, &b, &c, &d)
	}
}

//go:noinline
func keep(...*[120 << 10]byte) {}

type threadCounter struct{ last int }

// living counts the process's threads that are not Go's own. Go counts a thread just before it exists, so a
// drop is believed only when it is seen twice.
func (t *threadCounter) living() int {
	const unknown, linksWithoutThreads = 1 << 20, 2
	ours := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(ours)
	var tasks syscall.Stat_t
	if syscall.Stat("/proc/self/task", &tasks) != nil {
		return unknown
	}
	before := t.last
	t.last = int(tasks.Nlink) - linksWithoutThreads - int(OwnThreads.Load()) - int(ours[0].Value.Uint64())
	if mainHasLeft.Load() {
		t.last--
	}
	return max(before, t.last, 0)
}

func (t *threadCounter) OtherThreads() int { return max(t.living()-1, 0) }

// mainHasLeft is set once the main thread has called pthread_exit. The kernel goes on listing it.
var mainHasLeft atomic.Bool

// exitWithLastThread calls the C library's exit when the program has no thread left. The C library
// would do so itself, but that it counts Go's threads too.
func exitWithLastThread(exit uintptr) {
	const period = 20 * time.Millisecond
	_, _ = executable() // which /proc forgets with the main thread
	go func() {
		for threads := (threadCounter{last: 1}); !mainHasLeft.Load() || threads.living() > 0; time.Sleep(period) {
			status, _ := os.ReadFile("/proc/self/stat")
			if bytes.HasPrefix(status[bytes.LastIndexByte(status, ')')+1:], []byte(" Z")) {
				mainHasLeft.Store(true)
			}
		}
		Call(exit, 0)
	}()
}
