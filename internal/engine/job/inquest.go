package job

import (
	"encoding/json"

	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// inquest is the state of a job that is sure to fail, while the supervisor looks for the cause.
type inquest struct {
	open    shm.Word
	doomed  shm.Word
	pending stored.List[stored.Bytes] // each a Pending, of which the newest counts
}

// OpenInquest has each thread leave its rank's statement with its reply to any later query.
func (j *Job) OpenInquest() { j.header.inquest.open.Store(1) }

func (r *Rank) testify(s *wait.Sleeper, reason Reason) {
	if r.Job.header.inquest.open.Load() != 0 && r.Witness != nil {
		s.Statement, _ = stored.JSON(r.Job.Segment, r.Witness(reason)) // without room, the finding only says less
	}
}

// A Pending is a finding that ends the job in a moment, once the other ranks have shown which is the odd one out.
type Pending struct {
	Finding *finding.Finding
	Subject json.RawMessage
}

// FailShortly is Fail for a finding that the supervisor will reword from its subject. Whatever else ends the job
// first, this is its verdict. The rank goes on waiting for what it is about, and does not return.
func (r *Rank) FailShortly(subject, about any, word func() *finding.Finding) {
	if j := r.Job; j.header.inquest.doomed.CompareAndSwap(0, 1) {
		p := Pending{Finding: word()}
		p.Subject, _ = json.Marshal(subject) // strings and integers only
		if j.SetPending(p) != nil {
			r.Fail(p.Finding)
		}
	}
	r.Job.Waits.Wake(r.Job.Supervisor())
	r.WaitFor(func() bool { return false }, func() Reason { return Reason{About: about} })
}

// SetPending replaces the pending finding.
func (j *Job) SetPending(p Pending) error {
	text, err := stored.JSON(j.Segment, p)
	if err == nil {
		_, err = j.header.inquest.pending.Push(j.Segment, text)
	}
	return err
}

// Pending is nil unless a rank has called FailShortly.
func (j *Job) Pending() *Pending {
	for text := range j.header.inquest.pending.All(j.Segment) {
		if p := new(Pending); json.Unmarshal(text.In(j.Segment), p) == nil {
			return p
		}
	}
	return nil
}

// Doomed reports whether the job has ended, or is about to.
func (j *Job) Doomed() bool { return j.header.inquest.doomed.Load() != 0 || j.header.Ended.Load() != 0 }
