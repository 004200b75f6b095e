package job

import "runtime"

// AllowThreads lets several threads make calls from now on. Only one may have made any so far.
func (r *Rank) AllowThreads() {
	r.pace.Several = !r.Guest
	if !r.threaded {
		r.mutex.Lock()
		r.threaded = true
		r.reviewCalls()
	}
}

// AllowAnyThread is AllowThreads for threads that come and go unannounced (MPI_THREAD_MULTIPLE).
func (r *Rank) AllowAnyThread() {
	r.AllowThreads()
	r.multiple = !r.Guest
	r.Job.allowParallel(anyThreads)
}

// AnyThreadCalls reports whether AllowAnyThread was called.
func (r *Rank) AnyThreadCalls() bool { return r.multiple }

const anyThreads = 16

// allowParallel raises the GOMAXPROCS of 1 that a native rank starts with. A thread that is outside Go
// keeps its processor until the runtime's monitor takes it, and another would have to wait for that.
func (j *Job) allowParallel(threads int) {
	if j.Config.Processes && runtime.GOMAXPROCS(0) < threads {
		runtime.GOMAXPROCS(threads)
	}
}

// AddActors counts goroutines, threads or streams that start (+1) or stop (-1) acting for the rank.
// The rank is blocked only while all its actors wait. Add one before it starts, and after AllowThreads.
// It needs no Enter.
func (r *Rank) AddActors(delta int) {
	if r.record.waits.Actors.Add(int64(delta)); r.directed && delta > 0 {
		r.Job.endUnsearchable(r.Job.Name(r.ID) + " starts a goroutine or a GPU stream, which runs beside it")
	}
}

// Changed tells the rank's other threads that something they may wait for has happened.
func (r *Rank) Changed() {
	if r.pace.Several {
		r.Job.Waits.Wake(&r.record.waits.Event)
	}
}

// Threaded reports whether Enter and Leave do more than note the call. If not, a face may leave them
// out of a call that touches nothing of the engine's. It needs no Enter.
func (r *Rank) Threaded() bool { return r.threaded }

// GrowStack makes room for a value on a new goroutine's stack. Growing once, while there are few frames to
// move, is far cheaper than growing several times later.
//
//go:noinline
func GrowStack[Room any]() {
	var room Room
	keep(&room)
}

//go:noinline
func keep[T any](*T) {}
