// Package fault holds the errors that the engine returns to a face. Each has MPI's error class, and
// the face decides whether it goes to an error handler or ends the job.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Error is a call that was refused.
type Error struct {
	Class   Class
	Message string
	Others  []finding.Side // parties besides the caller
	Parties []finding.Side // if set, these stand in place of the caller and the Others
	Advice  string         // the rule and the way out, in lines
	// Blameless marks a failure that a correct program can meet, such as no memory left.
	Blameless bool
	// Survivor, if set, carries on past this misuse, and Check is then its name for -allow.
	Survivor Library
	Check    string
}

// A Library is a real implementation of MPI.
type Library uint8

// The libraries.
const (
	OpenMPI Library = iota + 1 // alone: MPICH gives an error
	MPICH
)

func (e *Error) Error() string { return e.Message }

// Finding words the error of a call.
func (e *Error) Finding(call finding.Side) *finding.Finding {
	f := &finding.Finding{Kind: finding.Misuse, Check: e.Class.String(), Headline: e.Message, Sides: append([]finding.Side{call}, e.Others...)}
	if e.Parties != nil {
		f.Sides = e.Parties
	}
	if e.Blameless {
		f.Kind = finding.Error
	}
	if e.Advice != "" {
		f.Advice = strings.Split(e.Advice, "\n")
	}
	return f
}

// New reports misuse.
func New(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Failed reports a failure that is no fault in the program.
func Failed(class Class, format string, args ...any) *Error {
	e := New(class, format, args...)
	e.Blameless = true
	return e
}

// Advise adds the rule and the way out.
func (e *Error) Advise(advice string) *Error {
	e.Advice = advice
	return e
}

// SurvivedBy marks misuse that the engine can go on past, as that library does. See job.Rank.Forgive.
func (e *Error) SurvivedBy(library Library, check string) *Error {
	e.Survivor, e.Check = library, check
	return e
}

// SurvivedIfFatal is SurvivedBy for misuse that MPICH survives, but that may spoil other data. A program
// that handles errors is better off getting one.
func (e *Error) SurvivedIfFatal(check string) *Error { return e.SurvivedBy(OpenMPI, check) }

// With adds another party.
func (e *Error) With(other finding.Side) *Error {
	e.Others = append(e.Others, other)
	return e
}

// Of returns err as an Error. One from elsewhere is blameless and of class Other.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Failed(Other, "%v", err)
}

// BadPointer is the error of a call that faulted on its user's memory.
func BadPointer(address uintptr) *Error {
	return New(Buffer, "a pointer that was passed leads to memory that cannot be used, at %#x", address).
		Advise("Check that each buffer is allocated, large enough for its count, writable if it receives, and not yet freed.")
}
