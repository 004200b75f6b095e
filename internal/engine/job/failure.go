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
		for began := time.Now(); h.ended.Load() == 0 && time.Since(began) < recordingLimit; {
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
	h.ended.Store(int64(failure.Status) + 1)
	j.ring(&h.supervisor)
	for _, r := range j.all() {
		j.ring(&r.bell)
		j.ring(&r.seat.bell)
	}
}

// EndWith is End with the status that the finding's kind calls for.
func (j *Job) EndWith(f *finding.Finding) { j.End(Failure{f.Kind.Status(), f}) }

// Failure is why the job ended, or nil while it has not.
func (j *Job) Failure() *Failure {
	h := j.header
	if h.ended.Load() == 0 {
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
	r.Quit(Failure{status, &finding.Finding{
		Kind: finding.Error, Check: "abort", Sides: []finding.Side{r.Side("")},
		Headline: fmt.Sprintf("%s aborted the job with code %d", r.Job.Name(r.ID), code),
	}})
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
	return FindingOf(fault.Of(err), r.Side(""))
}

// FindingOf words an error of a call.
func FindingOf(e *fault.Error, call finding.Side) *finding.Finding {
	f := &finding.Finding{
		Kind: finding.Misuse, Check: e.Class.String(), Headline: e.Message,
		Sides: append([]finding.Side{call}, e.Others...),
	}
	if e.Blameless {
		f.Kind = finding.Error
	}
	if e.Advice != "" {
		f.Advice = []string{e.Advice}
	}
	return f
}

// Strict reports whether misuse that real libraries survive ends this job.
func (j *Job) Strict() bool { return j.Config.Seeded || j.Config.Race }

// Allowed reports whether the user has asked to go on past a check.
func (j *Job) Allowed(check string) bool { return slices.Contains(j.Config.Allow, check) }

// Survivable reports misuse that real libraries survive: a finding in a strict job, else a warning.
// The check is its name for -allow. build runs at most once for each line.
func (r *Rank) Survivable(check string, build func() error) {
	if !r.Job.Strict() || r.Job.Allowed(check) {
		r.Warn(check, build)
		return
	}
	f := r.Finding(build())
	f.Check = check
	f.Advice = append(f.Advice, fmt.Sprintf("To go on past this, pass -allow %s.", check))
	r.Fail(f)
}

// GuardsBuffers reports whether calls check that a buffer which they own stays as it is. That is left
// to the race checker where there is one.
func (j *Job) GuardsBuffers() bool { return j.Config.Seeded && !j.Config.Race }

// BufferChanged reports that the buffer of an earlier call was written while that call owned it.
func (r *Rank) BufferChanged(owner Site) {
	r.Survivable("changed-buffer", func() error {
		return fault.New(fault.Buffer, "a buffer was changed before its operation was complete").With(r.Job.Side(r.ID, owner, "owns it")).
			Advise("Complete the operation first, or use another buffer. -race names the store.")
	})
}
