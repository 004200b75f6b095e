package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Failure is why a job ended early. Only the first counts.
type Failure struct {
	Status  int
	Finding *finding.Finding // what the launcher prints; nil if there is nothing to say
}

// recordingLimit is for a rank that is killed while it records the first failure.
const recordingLimit = 5 * time.Second

// End ends the job, unless it has ended, and makes every wait and poll stop its rank. When it returns,
// the first failure, whoever's, is on record.
func (j *Job) End(failure Failure) {
	h := j.header
	if !h.failing.CompareAndSwap(0, 1) {
		for began := time.Now(); h.Ended.Load() == 0 && time.Since(began) < recordingLimit; {
			time.Sleep(time.Millisecond)
		}
		return
	}
	data, _ := json.Marshal(failure) // strings and integers only
	if f := failure.Finding; len(data) > len(h.failure) {
		failure.Finding = &finding.Finding{Kind: f.Kind, Check: f.Check, Headline: fmt.Sprintf("%.4000s", f.Headline)}
		data, _ = json.Marshal(failure)
	}
	h.failureLen = int64(copy(h.failure[:], data))
	h.Ended.Store(int64(failure.Status) + 1)
	j.Waits.Wake(&h.supervisor)
	for id, r := range j.Ranks() {
		j.Waits.Wake(&r.Event)
		j.Waits.Wake(&j.record(id).task.Event)
	}
}

// Abandon is for a job whose ranks have been killed, so that nobody waits for a lock that one of them held.
func (j *Job) Abandon(status int) { j.header.Ended.CompareAndSwap(0, int64(status)+1) }

// EndWith is End with the status that the finding's kind calls for.
func (j *Job) EndWith(f *finding.Finding) { j.End(Failure{f.Kind.Status(), f}) }

// Failure is why the job ended, or nil while it has not.
func (j *Job) Failure() *Failure {
	h := j.header
	if h.Ended.Load() == 0 {
		return nil
	}
	failure := new(Failure)
	if size := h.failureLen; size < 0 || size > int64(len(h.failure)) || json.Unmarshal(h.failure[:size], failure) != nil {
		return &Failure{1, &finding.Finding{Kind: finding.Error, Headline: "a rank has overwritten the job's shared memory"}}
	}
	return failure
}

// Quit ends the job and stops the caller, as soon as the first failure, whoever's, is on record.
func (r *Rank) Quit(failure Failure) {
	r.Job.End(failure)
	for {
		r.stopIfEnded()
		r.yield()
	}
}

// Abort ends the job on the program's own request. It does not return.
func (r *Rank) Abort(code int) {
	status := code & 0xff
	if status == 0 {
		status = 1
	}
	f := &finding.Finding{
		Kind: finding.Error, Check: "abort", Sides: []finding.Side{r.Side("")},
		Headline: fmt.Sprintf("%s aborted the job with code %d", r.Job.Name(r.ID), code),
	}
	r.Job.AddReturned(f, r.ID)
	r.Quit(Failure{status, f})
}

// Fail ends the job because of err, a *fault.Error or a *finding.Finding. It does not return.
func (r *Rank) Fail(err error) {
	f := r.Finding(err)
	r.Quit(Failure{f.Kind.Status(), f})
}

// Finding words an error of the call that the rank is in.
func (r *Rank) Finding(err error) *finding.Finding {
	if f, ok := errors.AsType[*finding.Finding](err); ok {
		return f
	}
	return fault.Of(err).Finding(r.Side(""))
}

// Verdict is a launcher's last word on a job. Races come before any other failure, which may be their doing.
func (j *Job) Verdict(failure *Failure) *Failure {
	if p := j.Pending(); p != nil {
		failure = &Failure{p.Finding.Kind.Status(), p.Finding}
	}
	if d := j.Config.Director; d != nil {
		j.Schedule.Drain(d)
		d.End(uint64(j.Schedule.Hashes.Load()))
	}
	all := j.Races()
	if len(all) == 0 {
		return failure
	}
	if slices.ContainsFunc(all, func(f *finding.Finding) bool { return f.Kind == finding.Race }) { // the writer was only late
		all = slices.DeleteFunc(all, func(f *finding.Finding) bool { return f.Check == finding.UnsetCheck })
	}
	if failure != nil && failure.Finding != nil {
		all = append(all, failure.Finding)
	}
	last := all[len(all)-1]
	last.Earlier = all[:len(all)-1]
	return &Failure{finding.Race.Status(), last}
}
