package launch

import (
	"cmp"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/deadlock"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// inspectionPeriod is how often the launcher looks for damage to the segment.
const inspectionPeriod = 500 * time.Millisecond

// A run is one job of processes. One goroutine owns it, and that goroutine never follows a link in
// the segment, so a rank that overwrites the segment cannot make it hang.
type run struct {
	Spec
	job     *job.Job
	family  *family
	relay   *relay
	crashes *crashLog
	memory  memoryWatch
	null    *os.File

	redirected map[string]bool // files that ranks write to
	asides     []*stream       // that lead elsewhere than Stdout and Stderr
	brief      *brief          // nil unless asked for

	ranks   map[int]rank // those alive, by process ID
	waiting []rank       // of the first world, not yet started
	joined  bool

	failure    *job.Failure // the first
	lateStatus *job.Failure // of the first rank to exit with an error after it had finalized
	ending     bool

	signals   chan os.Signal
	spawns    chan spawn
	verdicts  chan *job.Failure
	finished  chan struct{}
	overdue   <-chan time.Time
	graceOver <-chan time.Time
	inspect   <-chan time.Time
}

// Processes starts the first world of a new job, supervises it, and returns its failure or nil once
// every process has ended and all output is written. The caller prints the finding and closes the job.
func Processes(j *job.Job, spec Spec) *job.Failure {
	runtime.LockOSThread() // the ranks are tied to the thread that starts them
	defer runtime.UnlockOSThread()
	r := &run{
		Spec: spec, job: j, memory: watchMemory(), ranks: map[int]rank{}, redirected: map[string]bool{},
		overdue: after(spec.Timeout, timeoutGrace), inspect: time.Tick(inspectionPeriod),
		spawns: make(chan spawn), verdicts: make(chan *job.Failure, 1), finished: make(chan struct{}),
	}
	if r.Foreground {
		r.signals = catch(syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGPIPE)
		defer signal.Stop(r.signals)
	}
	defer r.close()
	if err := r.open(); err != nil {
		return failure(StatusCannotStart, "cannot start %s: %v", finding.Count(j.Config.Size, "rank"), explainLimit(err))
	}
	r.waiting = r.plan(j.First(), r.Commands, true)
	watch, supervised := &supervisor.Supervisor{Job: j, Launcher: r, Timeout: r.Timeout}, make(chan struct{})
	go func() {
		defer close(supervised)
		r.guarded(func() { r.report(watch.Run()) })
	}()

	for len(r.ranks) > 0 || len(r.waiting) > 0 {
		r.step()
	}
	close(r.finished)
	if r.failure != nil {
		r.guarded(func() { j.Abandon(r.failure.Status) })
	}
	r.guarded(watch.Stop)
	select {
	case <-supervised:
	case <-time.After(timeoutGrace):
	}
	r.failure = cmp.Or(r.failure, r.recordedFailure())
	r.cleanUp()
	verdict := cmp.Or(r.lateStatus, r.failure)
	r.guarded(func() { verdict = j.Verdict(verdict) })
	if r.brief != nil {
		r.showBrief(verdict)
	}
	return verdict
}

func (r *run) open() (err error) {
	if err = checkLimits(r.job.Config.Size); err != nil {
		return err
	}
	if r.null, err = os.Open(os.DevNull); err != nil {
		return err
	}
	if r.family, err = newFamily(r.Foreground); err != nil {
		return err
	}
	signal.Notify(r.family.changed, syscall.SIGCHLD)
	if r.crashes, err = newCrashLog(); err != nil {
		return err
	}
	if r.Brief {
		if r.brief, err = newBrief(); err != nil {
			return err
		}
	}
	r.relay, err = newRelay(r.Stdout, r.Stderr)
	return err
}

func (r *run) close() {
	_ = r.null.Close()
	if r.brief != nil {
		_ = r.brief.spool.Close()
	}
	if r.family != nil {
		r.family.close()
	}
	if r.crashes != nil {
		r.crashes.close()
	}
}

// always is a channel that never blocks.
var always = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// step starts one more rank or handles one event.
func (r *run) step() {
	var start chan struct{}
	if len(r.waiting) > 0 {
		start = always
	}
	select {
	case <-start:
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		if _, err := r.start(next); err != nil {
			r.end(CannotStart(err), 0)
		}
	case <-r.family.changed:
		r.family.reap(r.exited)
	case request := <-r.spawns:
		_, err := r.startWorld(request)
		request.done <- err
	case verdict := <-r.verdicts:
		r.end(verdict, exitGrace)
	case caught := <-r.signals:
		r.signalled(caught.(syscall.Signal))
	case err := <-r.relay.broken:
		r.end(outputFailure(err), 0)
	case <-r.inspect:
		if !r.intact() {
			r.end(overwritten(), 0)
		}
	case <-r.overdue:
		r.end(timedOut(r.Timeout), 0)
	case <-r.Cancel:
		r.Cancel = nil
		r.end(&job.Failure{Status: signalStatus(syscall.SIGKILL)}, 0)
	case <-r.graceOver:
		r.ending = true
		r.family.signal(syscall.SIGKILL)
	}
}

// guarded runs code that trusts the segment.
func (r *run) guarded(f func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			r.log("reading the shared memory failed: %v", cause)
			r.report(overwritten())
		}
	}()
	f()
}

// recordedFailure is the one with which a rank or the supervisor has ended the job, or nil.
func (r *run) recordedFailure() (f *job.Failure) {
	if r.failure == nil {
		r.guarded(func() { f = r.job.Failure() })
	}
	return f
}

func (r *run) intact() (intact bool) {
	r.guarded(func() { intact = r.job.Intact() })
	return intact
}

func overwritten() *job.Failure {
	return advise(failure(1, "a rank has overwritten the job's shared memory"), "Look for a write past the end of a window or of symmetric memory.")
}

// report hands a failure to the run from any goroutine.
func (r *run) report(f *job.Failure) {
	if f == nil {
		return
	}
	select {
	case r.verdicts <- f:
	default:
	}
}

// end stops the job. Ranks that wait leave by themselves, and the rest are killed after the grace.
func (r *run) end(f *job.Failure, grace time.Duration) {
	if r.ending {
		return
	}
	r.log("ending the job with status %d", f.Status)
	if !r.intact() {
		f, grace = overwritten(), 0
		r.failure = cmp.Or(r.failure, f)
	}
	r.failure = cmp.Or(r.failure, r.recordedFailure(), f)
	if found := r.failure.Finding; found != nil && found.Kind == finding.Timeout {
		r.addRunning(found)
	}
	r.ending, r.waiting, r.graceOver = true, nil, time.After(grace)
	if grace > 0 {
		go r.guarded(func() { r.job.End(*f) })
	}
}

func (r *run) exited(pid int, status syscall.WaitStatus, cpu time.Duration) {
	rank, known := r.ranks[pid]
	if !known {
		return
	}
	delete(r.ranks, pid)
	r.log("%s (process %d) ended with wait status %#x", rank.name, pid, int(status))
	state := job.Joined
	r.guarded(func() { state = r.job.State(rank.id) })
	r.joined = r.joined || state != job.Starting
	recorded := r.recordedFailure()
	if r.Witness != nil {
		r.Witness.Exited(rank.name, status == 0, r.failure != nil || recorded != nil, cpu)
	}
	if r.brief != nil && r.failure == nil && recorded == nil && (status != 0 || state == job.Joined) {
		r.brief.failed = append(r.brief.failed, rank.id)
	}
	switch {
	case r.failure != nil:
	case recorded != nil: // the rank has left because the job ended
		r.end(recorded, exitGrace)
	case status != 0 || state == job.Joined:
		ending := r.crashes.read(rank.id)
		ending.Status = status
		f, late := r.memory.died(rank.name, status), false
		if r.guarded(func() { f, late = judgeExit(r.job, rank.id, ending, r.memory) }); late {
			r.lateStatus = cmp.Or(r.lateStatus, f)
		} else {
			r.end(f, exitGrace)
		}
	}
	r.guarded(func() { r.job.Gone(rank.id) })
}

func (r *run) signalled(s syscall.Signal) {
	debugging := slices.ContainsFunc(r.Commands, func(c Command) bool { return c.Terminal })
	switch {
	case s == syscall.SIGPIPE: // the write that caused it fails too
	case s == syscall.SIGINT && debugging: // it is for the debugger
	case s == syscall.SIGTSTP:
		r.family.signal(syscall.SIGSTOP)
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	case !slices.Contains(endingSignals, s):
		r.family.signal(s)
	case r.failure != nil:
		r.graceOver = time.After(0)
	default:
		// The job goes on for now, so that the program's handler can finish it properly.
		r.failure = &job.Failure{Status: signalStatus(s), Finding: r.whereabouts("the job was stopped by " + signalName(s))}
		r.waiting, r.graceOver = nil, time.After(signalGrace)
		r.family.signal(s)
	}
}

func (r *run) whereabouts(headline string) *finding.Finding {
	answer := make(chan *finding.Finding, 1)
	go r.guarded(func() { answer <- deadlock.Whereabouts(r.job, finding.Error, headline) })
	select {
	case f := <-answer:
		return f
	case <-time.After(signalGrace):
		return &finding.Finding{Kind: finding.Error, Headline: headline}
	}
}
