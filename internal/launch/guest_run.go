package launch

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A guestRun is one job of native ranks in this process. It is to them what a run is to processes.
type guestRun struct {
	supervisor.Supervisor
	output *sharedOutput
	guests []Guest
	live   atomic.Int64
	joined atomic.Bool

	ended, interrupts chan struct{}

	mutex       sync.Mutex
	lateStatus  *job.Failure
	interrupted map[job.ID][]string
}

// Host runs the jobs that simrun has asked of a native program's process, and exits.
func Host(program Program) {
	request, err := Requested()
	if err != nil {
		panic(err)
	}
	for _, name := range slices.Concat(append(placeVariables[:], []string{"LD_PRELOAD", "LD_BIND_NOW"})...) {
		_ = os.Unsetenv(name) // from C's environment too, which is the ranks'
	}
	defer runtime.KeepAlive(ballast(request))
	var spare job.Spare
	for first := (wear{}); ; {
		request.Config.Spare = &spare
		sendTrace := request.holdTrace()
		r, failure := runGuests(request, program)
		if failure != nil {
			sendTrace()
			request.Exit(failure)
		}
		if !request.Repeats {
			os.Exit(0)
		}
		<-r.ended
		r.Job.Recycle()
		program.Clear()
		now := wearNow()
		if first = cmp.Or(first, now); now.isFarPast(first) || !request.next() {
			os.Exit(0)
		}
	}
}

const noRoom = "one process has no room for "

// LacksRoom reports whether a job has failed, before any rank ran, because its ranks do not fit in one process.
func LacksRoom(f *job.Failure) bool {
	return f != nil && f.Finding != nil && strings.HasPrefix(f.Finding.Headline, noRoom)
}

// ballast is never touched. It keeps a small heap from being collected over and over while ranks start.
func ballast(request *Request) []byte {
	const forRank, forRepeats, fewRanks = 10 << 10, 8 << 20, 256
	switch size := request.Config.Size; {
	case request.Repeats:
		return make([]byte, size*forRank+forRepeats)
	case size > fewRanks:
		return make([]byte, size*forRank)
	}
	return nil
}

func runGuests(request *Request, program Program) (*guestRun, *job.Failure) {
	size := request.Config.Size
	if err := program.Reserve(size); err != nil {
		return nil, failure(StatusCannotStart, "%s%s: %v", noRoom, finding.Count(size, "rank"), err)
	}
	j, err := job.Create(request.Config)
	if err != nil {
		return nil, CannotStart(err)
	}
	r := &guestRun{output: newSharedOutput(size), guests: make([]Guest, size), ended: make(chan struct{}), interrupts: make(chan struct{})}
	r.Job, r.Launcher, r.Timeout = j, r, request.Timeout
	j.Waits.HostGuests()
	debug.SetMaxThreads(size + job.MaxProcesses) // a rank has one for as long as it computes
	r.live.Store(int64(size))
	go r.startGuests(program)
	failure := r.Run()
	if failure != nil {
		r.awaitGuests(failure)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	verdict := j.Verdict(cmp.Or(r.lateStatus, failure))
	r.output.close(verdict != nil && verdict.Finding != nil || !r.joined.Load())
	if verdict == nil && !r.joined.Load() {
		neverJoined(os.Stderr, ranAlone)
	}
	return r, verdict
}

// Start makes a guestRun a spawn.Launcher, for a program that is not known to spawn.
func (*guestRun) Start(job.World, []job.Command) error {
	return errors.New("the ranks are goroutines; pass -mode process")
}

// startGuests makes them in turn, since a process can change its mappings only one at a time.
func (r *guestRun) startGuests(program Program) {
	j := r.Job
	for number, place := range places(j, j.First()) {
		seat := &Seat{Job: j, ID: j.First().ID(number), Number: number, place: place, Interrupted: r.interrupts, output: r.output}
		j.Waits.Settle()
		guest := program.NewGuest(seat)
		r.mutex.Lock()
		r.guests[number] = guest
		r.mutex.Unlock()
		go r.run(guest, seat)
	}
}

func (r *guestRun) run(guest Guest, seat *Seat) {
	defer func() {
		r.Job.Waits.Retire()
		if r.Job.Gone(seat.ID); r.live.Add(-1) == 0 {
			r.Stop()
			close(r.ended)
		}
	}()
	if guest == nil {
		r.Job.End(*failure(StatusCannotStart, "cannot start %s: there is no memory for it", r.Job.Name(seat.ID)))
		return
	}
	job.GrowStack[[4 << 10]byte]()
	r.Job.Waits.Settle()
	defer func() {
		seat.flush()
		if ending, isOwn := guest.Ending(); isOwn {
			r.exited(seat.ID, ending)
		}
	}()
	guest.Run()
}

func (r *guestRun) exited(id job.ID, ending Ending) {
	if r.Job.State(id) != job.Starting {
		r.joined.Store(true)
	}
	if ending.Status == 0 && r.Job.State(id) != job.Joined {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.interrupted != nil {
		r.interrupted[id] = ending.Places
	} else if r.Job.Waits.Ended.Load() == 0 {
		if f, late := judgeExit(r.Job, id, ending, memoryWatch{limit: cgroup.Unlimited}); late {
			r.lateStatus = cmp.Or(r.lateStatus, f)
		} else {
			r.Job.End(*f)
		}
	}
}

// awaitGuests lets the ranks of a failed job leave. At a timeout, it adds where some of those are that do not.
func (r *guestRun) awaitGuests(f *job.Failure) {
	await := func() {
		select {
		case <-r.ended:
		case <-time.After(exitGrace):
		}
	}
	if await(); f.Finding == nil || f.Finding.Kind != finding.Timeout {
		return
	}
	r.mutex.Lock()
	r.interrupted = map[job.ID][]string{}
	close(r.interrupts)
	for _, guest := range r.guests {
		if guest != nil {
			guest.Interrupt()
		}
	}
	r.mutex.Unlock()
	await()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var shown running
	for id := range r.Job.Ranks() {
		shown.add(r.Job.Name(id), r.interrupted[id])
	}
	f.Finding.Sides = append(f.Finding.Sides, shown...)
}
