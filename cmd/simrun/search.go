package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/explore"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// explorer runs the plan through trials. The one that is to be shown is left in e.shown.
func (e *exploration) explorer() *explore.Explorer {
	var showing sync.Mutex
	run := func(r explore.Run) *job.Failure {
		p := e.plan
		p.config, p.spec.Timeout = r.Config, r.Timeout
		t := e.start(p, e.interrupted)
		<-t.done
		failure := t.failure
		showing.Lock()
		defer showing.Unlock()
		if r.Shows(failure) {
			t, e.shown = e.shown, t
		}
		t.discard()
		return failure
	}
	return &explore.Explorer{Config: e.plan.config, Run: run, Width: e.width, Timeout: e.plan.spec.Timeout, Cancel: e.interrupted}
}

// exploreAll runs every schedule that can differ.
func exploreAll(p plan, written []clause, run runner) *job.Failure {
	const period = 100 * time.Millisecond
	e := newExploration(p, run)
	defer e.close()
	explorer := e.explorer()
	var told time.Time
	explorer.Progress = func(done, known int) {
		if time.Since(told) > period {
			told = time.Now()
			progress(fmt.Sprintf("simrun: schedule %d of at least %d", done, done+known))
		}
	}
	verdict := explorer.All()
	e.show()
	switch {
	case verdict.Failure == nil:
		fmt.Fprint(os.Stderr, explorer.Proof(verdict, "-race"))
	case verdict.Saved != "":
		adviseReplay(verdict.Failure, written, "-schedule", verdict.Saved)
	case verdict.Seed != 0:
		adviseReplay(verdict.Failure, written, "-seed", fmt.Sprint(verdict.Seed))
	case explorer.Cancelled():
		verdict.Failure.Status = e.interruptStatus
	}
	return verdict.Failure
}
