package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/explore"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// An exploration runs one plan many times.
type exploration struct {
	plan  plan
	run   runner
	input *replayedInput
	width int
	shown *trial

	signals         chan os.Signal
	interrupted     chan struct{} // closed once interruptStatus is set
	interruptStatus int
}

// A trial is one run, with its output held back.
type trial struct {
	failure        *job.Failure
	stdout, stderr *os.File
	recorded       recorded
	director       *search.Director
	took           time.Duration
	done           chan struct{}
}

func newExploration(p plan, run runner) *exploration {
	e := &exploration{
		plan: p, run: run, input: newReplayedInput(p.spec.Stdin), shown: new(trial),
		width: min(runtime.GOMAXPROCS(0), cgroup.Own().Cores), signals: make(chan os.Signal, 1), interrupted: make(chan struct{}),
	}
	if p.spec.WritesFiles() {
		e.width = 1 // so that they hold the run that is shown
	}
	signal.Notify(e.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		if caught, open := <-e.signals; open {
			e.interruptStatus = 128 + int(caught.(syscall.Signal))
			close(e.interrupted)
		}
	}()
	return e
}

func (e *exploration) close() {
	signal.Stop(e.signals)
	close(e.signals)
	e.plan.spec.Idle.Close()
}

// exploreSeeds reports the lowest seed that fails, however many run at once.
func exploreSeeds(p plan, runs int, written []clause, run runner) *job.Failure {
	if !p.config.Seeded {
		p.config.Seeded, p.config.Seed = true, 1
	}
	e := newExploration(p, run)
	defer e.close()
	for next, width := 0, e.width; ; width = 1 {
		index, t := e.search(next, runs, width)
		// Runs side by side can spoil each other's files, so a failure other than a finding must recur alone.
		if f := t.failure; width > 1 && f != nil && f.Status != finding.Misuse.Status() && t.stdout != nil && index < runs-1 {
			t.discard()
			next = index
			continue
		}
		if retried := width < e.width; retried && index > next {
			_, _ = fmt.Fprintf(p.spec.Stderr, "simrun: seed %d failed beside other runs and passed alone; they may share a file\n", p.config.Seed+uint64(next))
		}
		e.shown = t
		if e.show(); t.failure != nil && t.failure.Status != 0 && t.director != nil {
			e.plan.spec.Redirect, e.plan.spec.CopyTo = [2]string{}, nil // those files keep the seed's output
			if saved := e.explorer().Explain(t.failure, &t.director.Trace, t.took); saved != "" {
				explore.Advise(t.failure, "To keep it as a test: "+toolchain.ShellLine("-schedule", saved))
			}
			adviseReplay(t.failure, written, "-seed", fmt.Sprint(p.config.Seed+uint64(index)))
		}
		return t.failure
	}
}

// search gives the first trial that fails, or else the last, which runs alone.
func (e *exploration) search(first, runs, width int) (int, *trial) {
	cancel := make(chan struct{})
	var running []*trial
	defer func() {
		close(cancel)
		for _, t := range running {
			<-t.done
			t.discard()
		}
	}()
	for index := first; ; index++ {
		for len(running) == 0 || len(running) < width && index+len(running) < runs-1 {
			p := e.plan
			p.config.Seed += uint64(index + len(running))
			p.config.Note(search.NewDirector(search.Plan{}))
			running = append(running, e.start(p, cancel))
		}
		progress(fmt.Sprintf("simrun: schedule %d of %d", index+1, runs))
		t := running[0]
		select {
		case <-e.interrupted:
			return index, &trial{failure: &job.Failure{Status: e.interruptStatus, Finding: &finding.Finding{
				Kind: finding.Error, Headline: fmt.Sprintf("interrupted at seed %d", e.plan.config.Seed+uint64(index)),
			}}}
		case <-t.done:
		}
		running = running[1:]
		if t.failure != nil && t.failure.Status != 0 || index == runs-1 {
			return index, t
		}
		t.discard()
	}
}

func (e *exploration) start(p plan, cancel <-chan struct{}) *trial {
	t, began := &trial{director: p.config.Director, done: make(chan struct{})}, time.Now()
	p.spec.Cancel, p.spec.Foreground = cancel, false
	if p.recorded != nil {
		p.recorded = &t.recorded
	}
	go func() {
		defer close(t.done)
		var errs [3]error
		t.stdout, errs[0] = launch.NamelessFile()
		t.stderr, errs[1] = launch.NamelessFile()
		p.spec.Stdin, errs[2] = e.input.open()
		defer func() { _ = p.spec.Stdin.Close() }()
		if err := errors.Join(errs[:]...); err != nil {
			t.failure = launch.CannotStart(err)
			return
		}
		p.spec.Stdout, p.spec.Stderr = t.stdout, t.stderr
		t.failure = e.run(p)
		t.took = time.Since(began)
	}()
	return t
}

// show writes the output of the chosen trial, and hands its recording over.
func (e *exploration) show() {
	const whole = 1 << 62
	t, p := e.shown, e.plan
	if progress(""); p.recorded != nil {
		*p.recorded, t.recorded = t.recorded, recorded{}
	}
	// A reader that has gone away is no failure of the job, and a missing file has nothing to show.
	_, _ = io.Copy(p.spec.Stdout, io.NewSectionReader(t.stdout, 0, whole))
	_, _ = io.Copy(p.spec.Stderr, io.NewSectionReader(t.stderr, 0, whole))
	t.discard()
}

func (t *trial) discard() {
	_, _ = t.stdout.Close(), t.stderr.Close()
	t.recorded.Close()
}
