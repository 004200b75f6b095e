package goface

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// Check ends the job if err is not nil.
func (r *Rank) Check(err error) {
	if err != nil {
		r.Fail(err)
	}
}

// Refusal returns the error of a call that can fail in a correct program, and ends the job for misuse.
func (r *Rank) Refusal(err error) error {
	if err == nil {
		return nil
	}
	e := fault.Of(err)
	if !e.Blameless {
		r.Fail(err)
	}
	return refusal{r.CallName(), e}
}

type refusal struct {
	call  string
	cause *fault.Error
}

func (e refusal) Error() string { return e.call + ": " + e.cause.Message }

func (e refusal) Is(target error) bool {
	return target == errors.ErrUnsupported && e.cause.Class == fault.UnsupportedOperation
}

// Recover, when deferred, makes a panic the job's failure, and stops the goroutine.
func (r *Rank) Recover() {
	if value := recover(); value != nil {
		r.panicked(value)
	}
}

func (r *Rank) panicked(value any) {
	f := r.report("panic", fmt.Sprintf("panicked: %v", value))
	r.Job.EndWith(f)
	runtime.Goexit()
}

// report words what has just stopped a goroutine, with the user's part of its stack.
func (r *Rank) report(check, what string) *finding.Finding {
	f := &finding.Finding{Kind: finding.Error, Check: check, Headline: r.Job.Name(r.ID) + " " + what}
	who := r.Job.Name(r.ID)
	for _, frame := range userFrames() {
		f.Sides = append(f.Sides, finding.Side{Who: who, What: shortName(frame.Function), Where: place(frame)})
		who = "from"
	}
	return f
}

// supervised runs the user's code. It returns only if that does; otherwise the job has ended.
func (r *Rank) supervised(f func()) {
	returned := false
	defer func() {
		if !returned && r.Job.Failure() == nil {
			exited := r.report("goexit", "stopped without returning")
			exited.Advice = []string{"Something called runtime.Goexit. In a test, call Fatal and Skip on the rank's own t."}
			r.Job.EndWith(exited)
		}
	}()
	defer r.Recover()
	f()
	returned = true
}
