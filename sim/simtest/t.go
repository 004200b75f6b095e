package simtest

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/sim"
)

type tb = testing.TB

// A T is one rank's view of the test. It is a testing.TB whose logs name the rank, and whose Fatal
// and Skip end the whole job.
type T struct {
	tb
	session         *session
	rank            *goface.Rank
	number          int
	spawned         string // the name of a rank outside the first world
	failed, skipped atomic.Bool
	helpers         sync.Map // of function names

	mutex    sync.Mutex
	cleanups []func()
	context  context.Context
	cancel   context.CancelFunc
}

func runRank(s *session, world *sim.Comm, body func(*T, *sim.Comm)) {
	r := (*goface.Comm)(world).Rank()
	t := &T{tb: s.parent, session: s, rank: r, number: world.Rank()}
	if r.World.Parent() != 0 {
		t.spawned = r.Job.Name(r.ID)
	}
	defer t.cleanUp()
	defer r.Recover() // before the cleanups, which may wait for other ranks
	body(t, world)
}

// Cleanup has f run in this rank when its function ends, the last added first.
func (t *T) Cleanup(f func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.cleanups = append(t.cleanups, f)
}

// Context returns a context that is cancelled just before the rank's cleanups run.
func (t *T) Context() context.Context {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.context == nil {
		t.context, t.cancel = context.WithCancel(t.tb.Context())
	}
	return t.context
}

func (t *T) cleanUp() {
	t.mutex.Lock()
	cleanups, cancel := t.cleanups, t.cancel
	t.cleanups = nil
	t.mutex.Unlock()
	if len(cleanups) > 0 {
		defer t.cleanUp() // for those that these add
	}
	for _, f := range cleanups {
		defer f() // so that one that stops the rank leaves the rest to run
	}
	if cancel != nil {
		cancel()
	}
}

// Helper marks the calling function as one whose lines logs do not name.
func (t *T) Helper() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	t.helpers.Store(frame.Function, nil)
}

// line words a log. It must be called by the method that the user called.
func (t *T) line(text string) string {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	frame, more := frames.Next()
	for _, helper := t.helpers.Load(frame.Function); helper && more; _, helper = t.helpers.Load(frame.Function) {
		frame, more = frames.Next()
	}
	text = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ")
	return fmt.Sprintf("%s:%d: %s: %s\n", filepath.Base(frame.File), frame.Line, t.name(), text)
}

func (t *T) name() string {
	if t.spawned != "" {
		return t.spawned
	}
	return fmt.Sprint("rank ", t.number)
}

func (t *T) report(e event) {
	if e.Fail {
		t.failed.Store(true)
	}
	if e.Skip {
		t.skipped.Store(true)
	}
	t.session.report(e)
	if e.Stop || e.Skip {
		t.rank.Job.End(job.Failure{Status: 1})
		runtime.Goexit()
	}
}

// Output returns a writer to the test's log.
func (t *T) Output() io.Writer { return t.session }

// Log logs its arguments.
func (t *T) Log(args ...any) { t.report(event{Log: t.line(fmt.Sprintln(args...))}) }

// Logf logs a formatted text.
func (t *T) Logf(format string, args ...any) {
	t.report(event{Log: t.line(fmt.Sprintf(format, args...))})
}

// Fail fails the test, and lets the job go on.
func (t *T) Fail() { t.report(event{Fail: true}) }

// Failed reports whether this rank has failed the test.
func (t *T) Failed() bool { return t.failed.Load() }

// Error is Log and then Fail.
func (t *T) Error(args ...any) { t.report(event{Log: t.line(fmt.Sprintln(args...)), Fail: true}) }

// Errorf is Logf and then Fail.
func (t *T) Errorf(format string, args ...any) {
	t.report(event{Log: t.line(fmt.Sprintf(format, args...)), Fail: true})
}

// FailNow fails the test, and ends the job.
func (t *T) FailNow() { t.report(event{Log: t.line("FailNow"), Fail: true, Stop: true}) }

// Fatal is Log and then FailNow.
func (t *T) Fatal(args ...any) {
	t.report(event{Log: t.line(fmt.Sprintln(args...)), Fail: true, Stop: true})
}

// Fatalf is Logf and then FailNow.
func (t *T) Fatalf(format string, args ...any) {
	t.report(event{Log: t.line(fmt.Sprintf(format, args...)), Fail: true, Stop: true})
}

// SkipNow skips the test, and ends the job.
func (t *T) SkipNow() { t.report(event{Skip: true}) }

// Skipped reports whether this rank has skipped the test.
func (t *T) Skipped() bool { return t.skipped.Load() }

// Skip is Log and then SkipNow.
func (t *T) Skip(args ...any) { t.report(event{Log: t.line(fmt.Sprintln(args...)), Skip: true}) }

// Skipf is Logf and then SkipNow.
func (t *T) Skipf(format string, args ...any) {
	t.report(event{Log: t.line(fmt.Sprintf(format, args...)), Skip: true})
}
