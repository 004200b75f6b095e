package job

// call is what the thread that holds the rank is doing.
type call struct {
	name string
	pc   uintptr
}

// A frame is what a thread must get back when it takes the rank again.
type frame struct {
	call           call
	thread, number int
	handler        Handler
}

// Enter begins a call from the user's program. Calls do not nest, except through Outside.
func (r *Rank) Enter(name string, pc uintptr) {
	if r.inFull {
		r.enterInFull(call{name, pc})
	} else { // kept short enough to be inlined, as is Leave
		r.call = call{name, pc}
	}
}

// reviewCalls writes only a change, since threads read the flag before they take the lock.
func (r *Rank) reviewCalls() {
	if inFull := r.threaded || r.watched || r.inquiry != nil; inFull != r.inFull {
		r.inFull = inFull
	}
}

func (r *Rank) enterInFull(c call) {
	if r.threaded {
		r.enterThreaded(c)
	} else {
		r.call = c
	}
	r.calls++
	r.number = r.calls
	r.On.Entered.Announce(r.number)
	if r.inquiry != nil {
		r.inquiry.entered()
	}
}

func (r *Rank) enterThreaded(c call) {
	r.reenter(frame{call: c})
	// Once a seeded run has ended, nothing more may happen in it, or its output would not repeat.
	if r.seeded && r.Job.header.Ended.Load() != 0 {
		r.mutex.Unlock()
		r.stop()
	}
	if r.directed {
		r.steps.called()
	}
}

func (r *Rank) reenter(f frame) {
	r.resume(f)
	r.On.Resumed.Announce(f.call.name)
	r.scheduler.Enter()
}

// release lets the rank's other threads in, in the middle of a call. resume undoes it.
func (r *Rank) release() frame {
	current := frame{r.call, r.Thread, r.number, r.Handler}
	if r.threaded {
		r.mutex.Unlock()
	}
	return current
}

func (r *Rank) resume(f frame) {
	if r.threaded {
		r.mutex.Lock()
	}
	r.call, r.Thread, r.number, r.Handler = f.call, f.thread, f.number, f.handler
}

// Aside runs f with the rank's lock, but outside the schedule, for a thread that makes no call.
func (r *Rank) Aside(f func()) {
	r.resume(frame{})
	defer r.release()
	f()
}

// Leave ends the call. A face for goroutines must defer it, since a call unwinds when the job ends.
func (r *Rank) Leave() {
	if r.inFull {
		r.leaveInFull()
	}
}

func (r *Rank) leaveInFull() {
	if r.inquiry != nil {
		r.inquiry.left()
	}
	r.On.Left.Announce(r.number)
	if r.threaded {
		r.leaveThreaded()
	}
}

func (r *Rank) leaveThreaded() {
	if r.seeded { // a plain run is spared the call
		r.scheduler.Leave()
	}
	r.mutex.Unlock()
}

// CallPC is the pc that was given to Enter.
func (r *Rank) CallPC() uintptr { return r.call.pc }

// CallName is the name that was given to Enter.
func (r *Rank) CallName() string { return r.call.name }

// Outside runs the user's code, or anything slow, in the middle of a call. It may make calls of its own.
func (r *Rank) Outside(f func()) {
	current := frame{r.call, r.Thread, r.number, r.Handler}
	if r.threaded {
		r.leaveThreaded()
	}
	defer r.reenter(current)
	f()
}

// Rename changes the call that this thread is reported to be in. A stream needs it, since it makes the
// calls of many kernel threads without letting go of the rank.
func (r *Rank) Rename(name string, pc uintptr) { r.call = call{name, pc} }
