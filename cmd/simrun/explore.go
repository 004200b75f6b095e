package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// An exploration runs one plan under many seeds.
type exploration struct {
	plan   plan
	run    runner
	input  *replayedInput
	cancel <-chan struct{}
}

// A trial is one seed's run, with its output held back.
type trial struct {
	failure        *job.Failure
	stdout, stderr *os.File
	recorded       recorded
	done           chan struct{}
}

// explore reports the lowest seed that fails, however many run at once.
func explore(p plan, runs int, run runner) *job.Failure {
	if !p.config.Seeded {
		p.config.Seeded, p.config.Seed = true, 1
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(interrupts)
	e := &exploration{plan: p, run: run, input: newReplayedInput(p.spec.Stdin)}
	width := min(runtime.GOMAXPROCS(0), cgroup.Own().Cores)
	if p.spec.WritesFiles() {
		width = 1 // so that they hold the run that is shown
	}
	for next, widest := 0, width; ; width = 1 {
		index, t := e.search(next, runs, width, interrupts)
		// Runs side by side can spoil each other's files, so a failure other than a finding must recur alone.
		if f := t.failure; width > 1 && f != nil && f.Status != finding.Misuse.Status() && t.stdout != nil && index < runs-1 {
			t.discard()
			next = index
			continue
		}
		if retried := width < widest; retried && index > next {
			_, _ = fmt.Fprintf(p.spec.Stderr, "simrun: seed %d failed beside other runs and passed alone; they may share a file\n", p.config.Seed+uint64(next))
		}
		if p.recorded != nil {
			*p.recorded, t.recorded = t.recorded, recorded{}
		}
		t.show(p.spec.Stdout, p.spec.Stderr)
		return t.failure
	}
}

// search gives the first trial that fails, or else the last, which runs alone.
func (e *exploration) search(first, runs, width int, interrupts <-chan os.Signal) (int, *trial) {
	ctx, cancel := context.WithCancel(context.Background())
	e.cancel = ctx.Done()
	var running []*trial
	defer func() {
		cancel()
		for _, t := range running {
			<-t.done
			t.discard()
		}
		progress("")
	}()
	for index := first; ; index++ {
		for len(running) == 0 || len(running) < width && index+len(running) < runs-1 {
			running = append(running, e.start(index+len(running)))
		}
		progress(fmt.Sprintf("simrun: schedule %d of %d", index+1, runs))
		t := running[0]
		select {
		case caught := <-interrupts:
			return index, &trial{failure: &job.Failure{Status: 128 + int(caught.(syscall.Signal)), Finding: &finding.Finding{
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

func (e *exploration) start(index int) *trial {
	t, p := &trial{done: make(chan struct{})}, e.plan
	p.config.Seed += uint64(index)
	p.spec.Cancel, p.spec.Foreground = e.cancel, false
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
	}()
	return t
}

func (t *trial) show(stdout, stderr io.Writer) {
	const whole = 1 << 62
	// A reader that has gone away is no failure of the job, and a missing file has nothing to show.
	_, _ = io.Copy(stdout, io.NewSectionReader(t.stdout, 0, whole))
	_, _ = io.Copy(stderr, io.NewSectionReader(t.stderr, 0, whole))
	t.discard()
}

func (t *trial) discard() {
	_, _ = t.stdout.Close(), t.stderr.Close()
	t.recorded.Close()
}
