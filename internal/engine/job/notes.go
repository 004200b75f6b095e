package job

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A job goes on past a race, so that one run can show several, but only so far.
const (
	maxRaces  = 10
	raceGrace = time.Second
)

type note struct {
	next shm.Offset
	text blob
}

// Note prints a warning, or keeps a race, which becomes the job's failure when that ends.
func (j *Job) Note(f *finding.Finding) {
	if f.Kind == finding.Race && j.Allowed(f.Check) {
		f.Kind = finding.Warning
	}
	if f.Kind != finding.Race {
		_, _ = fmt.Fprintln(j.Stderr, f.Error())
	}
	if Noted != nil {
		Noted(j, f)
	}
	if f.Kind == finding.Race {
		j.keepRace(f)
	}
}

func (j *Job) keepRace(f *finding.Finding) {
	text, err := j.storeJSON(f)
	at, allocErr := j.Segment.Alloc(shm.SizeOf[note](1))
	if err != nil || allocErr != nil {
		j.EndWith(f)
		return
	}
	n := shm.At[note](j.Segment, at)
	for n.text = text; ; {
		if n.next = shm.Offset(j.header.notes.Load()); j.header.notes.CompareAndSwap(int64(n.next), int64(at)) {
			break
		}
	}
	if j.header.races.Add(1) == maxRaces {
		j.End(Failure{Status: finding.Race.Status()})
	}
}

// keptRaces gives the races so far, oldest first.
func (j *Job) keptRaces() (races []*finding.Finding) {
	for at := shm.Offset(j.header.notes.Load()); at != 0; {
		n, f := shm.At[note](j.Segment, at), new(finding.Finding)
		if json.Unmarshal(j.load(n.text), f) != nil {
			break
		}
		races, at = append(races, f), n.next
	}
	slices.Reverse(races)
	return races
}

// Verdict is a launcher's last word on a job. Races come before any other failure, which may be their doing.
func (j *Job) Verdict(failure *Failure) *Failure {
	if j.header.races.Load() == 0 {
		return failure
	}
	all := j.keptRaces()
	if failure != nil && failure.Finding != nil {
		all = append(all, failure.Finding)
	}
	if len(all) == 0 {
		return failure
	}
	last := all[len(all)-1]
	last.Earlier = all[:len(all)-1]
	return &Failure{finding.Race.Status(), last}
}

type raceWatch struct{ since time.Time }

func (w *raceWatch) overdue(j *Job) bool {
	if j.header.races.Load() == 0 {
		return false
	}
	if w.since.IsZero() {
		w.since = time.Now()
	}
	return time.Since(w.since) > raceGrace
}
