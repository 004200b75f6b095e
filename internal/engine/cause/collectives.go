package cause

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// absent lists the members that have not come to a collective.
func (q *inquest) absent(m comm.Meeting) []job.ID {
	m.Comm = "" // each member may have its own name for it
	absent, known := q.absentees[m]
	if !known {
		_, absent, _ = m.Attendance(q.Job)
		q.absentees[m] = absent
	}
	return absent
}

// meetings gives one witness for each collective that is waited in, other than a finalize.
func (q *inquest) meetings() (witnesses []*witness) {
	seen := map[shm.Offset]bool{}
	for _, w := range q.witnesses {
		if w.Meeting != nil && !w.Finalizing && !seen[w.Meeting.SlotsAt] {
			seen[w.Meeting.SlotsAt], witnesses = true, append(witnesses, w)
		}
	}
	return witnesses
}

// absentFromCollective finds a collective that some of its members have left the job without.
func (q *inquest) absentFromCollective() *cause {
	for _, w := range q.meetings() {
		left := slices.DeleteFunc(slices.Clone(q.absent(*w.Meeting)), func(id job.ID) bool { return !q.hasLeft(id) })
		if len(left) == 0 {
			continue
		}
		present, _, call := w.Meeting.Attendance(q.Job)
		if len(present) < len(left) {
			return &cause{
				rank: w.id, headline: fmt.Sprintf("only %s %s on %s, and %s", q.Subject(present, "calls", "call"), call.What, w.Meeting.Comm, q.left(left...)),
				advice: "Every member must make a collective call. Look for a branch that only some take, or for the wrong communicator.",
			}
		}
		return &cause{
			rank: left[0], headline: fmt.Sprintf("%s without calling %s on %s", q.left(left...), call.What, w.Meeting.Comm),
			advice: "Every member must make a collective call. Look for a branch, an early return or an error that leads past this one.",
		}
	}
	return nil
}

// crossedCollectives finds two collectives of which each lacks a rank that waits in the other.
func (q *inquest) crossedCollectives() *cause {
	for _, w := range q.meetings() {
		tried := map[shm.Offset]bool{}
		for _, id := range q.absent(*w.Meeting) {
			other := q.of[id]
			if other == nil || other.Meeting == nil || other.Meeting.CommAt == w.Meeting.CommAt || tried[other.Meeting.SlotsAt] {
				continue
			}
			tried[other.Meeting.SlotsAt] = true
			if there, here := q.waitingIn(w, other), q.waitingIn(other, w); len(here) > len(there) {
				return q.crossing(other, there, w, here)
			} else if len(here) > 0 {
				return q.crossing(w, here, other, there)
			}
		}
	}
	return nil
}

// waitingIn lists the ranks that one witness's collective lacks, and that wait in the other's.
func (q *inquest) waitingIn(lacking, other *witness) []job.ID {
	return slices.DeleteFunc(slices.Clone(q.absent(*lacking.Meeting)), func(id job.ID) bool {
		w := q.of[id]
		return w == nil || w.Meeting == nil || w.Meeting.SlotsAt != other.Meeting.SlotsAt
	})
}

func (q *inquest) crossing(odd *witness, few []job.ID, usual *witness, many []job.ID) *cause {
	_, _, oddCall := odd.Meeting.Attendance(q.Job)
	_, _, usualCall := usual.Meeting.Attendance(q.Job)
	other := usual.Meeting.Comm
	if other == odd.Meeting.Comm {
		other = "another one like it"
	}
	advice := "Ranks that share two communicators must use them in the same order. If these do, one has skipped or added a collective."
	if oddCall.What == usualCall.What && oddCall.Where != "" && oddCall.SamePlace(usualCall) &&
		q.Side(odd.id, odd.site, "").SamePlace(q.Side(usual.id, usual.site, "")) {
		advice = "The same line is given different communicators. Ranks that share two must use them in the same order."
	}
	return &cause{rank: few[0], advice: advice, headline: fmt.Sprintf("%s in %s on %s, and %s in %s on %s",
		q.Subject(few, "waits", "wait"), oddCall.What, odd.Meeting.Comm, q.Names(many), usualCall.What, other)}
}
