// Package goface is what the public Go packages share: running a function as the ranks of a job,
// bracketing calls into the engine, and the objects that sim, window and pe hand to each other.
//
// A public type such as sim.Comm is defined as one of these, which converts for free and exports nothing.
package goface

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A Rank is one rank of a Go program, for the length of one sim.Run.
type Rank struct {
	*job.Rank
	Endpoint *backend.Endpoint

	host         *host
	self, parent *Comm
	goroutines   int      // started by Go and still running
	room         []uint64 // for Borrow
	atEnd        []func()
	locals       map[any]*any
	alwaysLocate bool // the engine will ask for the line of every call
	unwatched    bool // it will not, and the rank is running
}

// Call begins a call that a public function serves: defer r.Call("sim.Send").Leave().
// It must be called by that very function, whose caller's line it records.
//
//go:noinline
func (r *Rank) Call(name string) *Rank {
	r.enter(name, usersCall(callersReturn()))
	return r
}

// QuickCall is Call for a hot path. The line is looked for only when the engine asks, which is slow.
//
//go:noinline
func (r *Rank) QuickCall(name string) *Rank {
	var pc uintptr
	if r.alwaysLocate {
		pc = usersCall(callersReturn())
	}
	r.enter(name, pc)
	return r
}

// Unwatched reports whether a call that needs nothing of the engine may go without Call and Leave.
func (r *Rank) Unwatched() bool { return !r.Threaded() && r.unwatched }

func (r *Rank) enter(name string, pc uintptr) {
	if r.host.ended.Load() {
		panic(lateCall(name))
	}
	r.Enter(name, pc)
}

// A lateCall has no job left to end, so it panics.
type lateCall string

func (c lateCall) Error() string {
	return "simrun: " + string(c) + " was called after its job had ended"
}

// AtEnd has f run inside a call, once the rank's function and goroutines have returned. The last added runs first.
func (r *Rank) AtEnd(f func()) { r.atEnd = append(r.atEnd, f) }

// Local is a slot in which another package keeps its state for this rank.
func (r *Rank) Local(key any) *any {
	if r.locals == nil {
		r.locals = map[any]*any{}
	}
	if r.locals[key] == nil {
		r.locals[key] = new(any)
	}
	return r.locals[key]
}

// Go runs f as a further goroutine of the rank. It is called inside a call, and wait outside one.
func (r *Rank) Go(f func()) (wait func()) { return r.start(f, r.Background) }

// GoInTurn is Go for a GPU's stream.
func (r *Rank) GoInTurn(f func()) {
	r.start(f, func(life func()) { r.Background(r.InTurn(life)) })
}

func (r *Rank) start(f func(), run func(life func())) (wait func()) {
	r.Endpoint.AllowThreads()
	r.AddActors(1)
	r.goroutines++
	done := false
	run(func() {
		r.supervised(f)
		defer r.QuickCall("").Leave()
		done = true
		r.goroutines--
		r.Changed()
		r.AddActors(-1)
	})
	return func() {
		defer r.Call("wait").Leave()
		r.WaitFor(func() bool { return done }, awaitsGoroutine)
	}
}

func awaitsGoroutine() job.Reason { return job.Reason{Detail: "for a goroutine of its own"} }

// Background runs f in a goroutine that the job's memory outlives. f must return once the job has ended.
func (r *Rank) Background(f func()) { r.host.running.Go(f) }

// run is the life of a rank.
func (r *Rank) run(body func(world *Comm)) {
	r.Face = face{}
	r.unwatched = !r.alwaysLocate
	r.On.PermitsReset.Listen(func(struct{}) { r.unwatched = !r.alwaysLocate && !r.Watched() })
	defer func() { r.unwatched = false }()
	r.supervised(func() {
		body(r.Wrap(r.Endpoint.World()))
		r.finish()
	})
}

func (r *Rank) finish() {
	r.enter("the end of its function", nowhere)
	defer r.Leave()
	r.WaitFor(func() bool { return r.goroutines == 0 }, awaitsGoroutine)
	for _, f := range slices.Backward(r.atEnd) {
		f()
	}
	r.Endpoint.Finalize()
	r.SetState(job.Finalized)
}

// A host is the ranks that one sim.Run has in this process.
type host struct {
	running sync.WaitGroup
	ended   atomic.Bool
	spawn   job.Command // how to start one more process of this job
}

func (h *host) newRank(endpoint *backend.Endpoint) *Rank {
	endpoint.World().Name = "the world"
	r := endpoint.Rank
	return &Rank{Rank: r, Endpoint: endpoint, host: h, alwaysLocate: r.Job.Config.Race || r.On.Entered.Heard()}
}

// wait returns when the last goroutine has gone.
func (h *host) wait() {
	h.running.Wait()
	h.ended.Store(true)
}

// SpawnCommand is what makes count more ranks run this rank's function.
func (r *Rank) SpawnCommand(count int) job.Command {
	command := r.host.spawn
	command.Count = count
	return command
}
