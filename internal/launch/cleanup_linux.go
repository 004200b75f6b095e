package launch

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// cleanUp ends what the ranks left running, and writes the last of the output.
func (r *run) cleanUp() {
	if r.failure == nil && r.family.lingers() {
		// A filter such as tee may need a moment more. Its end closes the last pipe.
		r.relay.finish()
		select {
		case <-r.relay.done:
		case <-time.After(exitGrace):
		}
	}
	leftovers := r.family.killAll()
	r.relay.abandon()
	for waiting := true; waiting; {
		select {
		case <-r.relay.done:
			waiting = false
		case caught := <-r.signals: // whoever reads the output has stalled
			if s := caught.(syscall.Signal); slices.Contains(endingSignals, s) {
				r.failure = cmp.Or(r.failure, &job.Failure{Status: signalStatus(s)})
				return
			}
		}
	}
	r.finishAsides()
	select {
	case err := <-r.relay.broken:
		r.failure = cmp.Or(r.failure, outputFailure(err))
	default:
	}

	stderr := r.relay.stderr
	if f := cmp.Or(r.lateStatus, r.failure); f != nil && f.Finding != nil || leftovers || !r.joined {
		stderr.endLine()
	}
	if r.failure == nil && leftovers {
		_, _ = fmt.Fprintln(stderr.to, "simrun: warning: a rank left a child process running, which was killed")
	}
	if r.failure == nil && !r.joined {
		neverJoined(stderr.to, ranAlone)
	}
}
