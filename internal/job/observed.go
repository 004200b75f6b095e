package job

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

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

// Unresolved is Describe without the debug information: the place is as Locate gave it.
func (j *Job) Unresolved(site Site) (call, place string) {
	call, place, _ = strings.Cut(string(j.siteText(site)), "\x00")
	return call, place
}

// Ordinal numbers the ranks of all worlds from 0, in the order in which they were started.
func (j *Job) Ordinal(id ID) int {
	r := j.record(id)
	ordinal, own := int(r.rank), j.world(r.world)
	for w := range j.worlds() {
		if w == own {
			break
		}
		ordinal += w.Size()
	}
	return ordinal
}
