package job

import (
	"iter"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Observer records what a rank does. Its methods run with the rank's lock, and must not wait.
type Observer interface {
	// Entered and Left bracket a call. Calls nest where the user's callback makes one, and the calls of
	// different threads interleave where one of them waits. Entered gives a token for the call, which
	// comes back with everything that happens in it.
	Entered() (call int)
	Left(call int)
	// Waiting brackets a wait that was not over at once.
	Waiting(call int, begins bool)
	// Sent and Received are the two ends of one of the user's messages, which stamp names job-wide.
	Sent(call int, to ID, bytes int, stamp int64)
	Received(call int, from ID, bytes int, stamp int64)
	// Collected is data that a collective has brought from another rank.
	Collected(call int, from ID, bytes int)
	// Transferred is a one-sided operation as it is issued.
	Transferred(call int, target ID, bytes int, writes bool)
	// Epoch opens an epoch of a window ("fence", "lock on rank 2"), or closes it. The window is a
	// number that all its ranks share and that is never reused.
	Epoch(window int64, epoch string, opens bool)
	// Window gives a window's name and hints, when it is made and when they change.
	Window(window int64, name string, hints iter.Seq2[string, string])
}

// NewObserver is set by the package that traces. It gives nil for a job that is not traced.
var NewObserver func(*Rank) Observer

// Token is what the Observer gave for the current call.
func (r *Rank) Token() int { return r.token }

// Noted is set by the package that traces. It hears of every warning and race as it is noted.
var Noted func(*Job, *finding.Finding)

// A StreamObserver is an Observer that tells a GPU's streams from the host.
type StreamObserver interface {
	// Streamed makes a call that was entered without a name the work of a stream, from now on.
	Streamed(call, stream int)
}

// OnStream says that the current call is work that a stream now starts. The null stream is number 0.
func (r *Rank) OnStream(stream int) {
	if o, ok := r.Observer.(StreamObserver); ok {
		o.Streamed(r.token, stream)
	}
}

// Watched reports whether the engine must see every call, so that a face may answer none by itself.
func (r *Rank) Watched() bool { return r.Job.Strict() || r.Observer != nil }
