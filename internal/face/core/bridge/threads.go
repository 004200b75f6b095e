package bridge

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"syscall"
)

const mostProcessors = 256

var callers struct {
	sync.Mutex
	count int
}

// welcomeThread runs at a thread's first call. A thread keeps its Go processor while it is back in C, until
// the monitor takes it, and that is slow to look. So each gets one of its own, and one is left for the next.
func welcomeThread() {
	callers.Lock()
	defer callers.Unlock()
	if callers.count++; callers.count > 1 && runtime.GOMAXPROCS(0) <= callers.count+1 {
		runtime.GOMAXPROCS(min(2*callers.count+2, mostProcessors))
	}
}

type threadCounter struct{ last int }

// others counts the process's threads, besides the first, that are not Go's own. Go counts a thread just
// before it exists, so a drop is believed only when it is seen twice.
func (t *threadCounter) others() int {
	const unknown, linksWithoutThreads = 1 << 20, 2
	ours := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(ours)
	var tasks syscall.Stat_t
	if syscall.Stat("/proc/self/task", &tasks) != nil {
		return unknown
	}
	before := t.last
	t.last = int(tasks.Nlink) - linksWithoutThreads - int(ours[0].Value.Uint64()) - 1
	return max(before, t.last, 0)
}
