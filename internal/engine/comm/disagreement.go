package comm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// blameOddOnes rewords an error if the members' votes differ, so that it leads with those that differ from the
// majority. It counts once for each of a rank's lines, and not at all in a job that is over, since it looks at every member.
func (a *participant) blameOddOnes(problem *fault.Error, subject string, vote func(member int, s *slot) (any, string)) {
	ep, j := a.comm.ep, a.comm.ep.Rank.Job
	if ep.counted[a.request.site] || j.Doomed() {
		return
	}
	if ep.counted == nil {
		ep.counted = map[job.Site]bool{}
	}
	ep.counted[a.request.site] = true
	m := a.meeting()
	var callers Callers
	if own := ep.Rank.SiteWithCallers(); j.Side(ep.Rank.ID, own, "").Lines() != a.side(a.comm.index, "").Lines() {
		callers = Callers{ep.Rank.ID: own}
	}
	c := m.census(j, callers, vote)
	if len(c.Parties) < 2 {
		return
	}
	if c.Decided {
		problem.Message = subject + OddOnesOut(j, c)
	}
	sides, advice := m.parting(j, c)
	problem.Parties = slices.Concat(c.Sides, sides)
	problem.Advice = strings.Join(append(advice, problem.Advice), "\n")
}

func (a *participant) operationMismatch() error {
	other := a.comm.earliestOf(a.record, a.slots)
	if a.slots[other].purpose.op == a.own().purpose.op {
		other = int(a.record.otherOp.Load()) - 1
	}
	for member := range min(len(a.slots), fewMembers) { // any of a few may have noted the difference
		if op := a.slots[member].purpose.op; a.slots[other].purpose.op == a.own().purpose.op && op != 0 && !a.isAbsent(member) {
			other = member
		}
	}
	problem := fault.New(fault.Op, "ranks pass different operations to one reduction on %s", a.comm).
		With(a.side(other, "")).Advise("Every rank must pass the same operation.")
	a.blameOddOnes(problem, problem.Message, func(_ int, s *slot) (any, string) {
		if s.purpose.op == 0 {
			return nil, ""
		}
		if op := reduce.ByCode(uint32(s.purpose.op - 1)); op != nil && a.isMPI() {
			return s.purpose.op, "with " + op.Name()
		}
		return s.purpose.op, ""
	})
	return problem
}

// isMPI reports whether the program knows types and operations by MPI's names.
func (a *participant) isMPI() bool { return strings.HasPrefix(a.comm.ep.Rank.CallName(), "MPI") }

// hasEqualBlocks reports whether every block of every member must be of one size.
func (a *participant) hasEqualBlocks() bool {
	kind := a.exchange.Kind
	return !a.comm.IsInter() && (kind.has(reduces) || slices.Contains([]Kind{Bcast, Gather, Scatter, Allgather, Alltoall}, kind))
}

func (a *participant) sizeMismatch(member, sent, expected int) *fault.Error {
	const subject = "ranks disagree on the size of a collective's data"
	class, kind, ranks := fault.Truncate, a.exchange.Kind, len(a.slots)
	if sent < expected {
		class = fault.Other
	}
	problem := fault.New(class, "%s: %s sent, %d expected", subject, finding.Count(sent, "byte"), expected).
		With(a.side(member, "sends "+finding.Count(sent, "byte"))).
		Advise("In a collective, the amount sent must equal the amount received.")
	if a.request.site == a.comm.ep.Rank.Site() {
		problem.Parties = append([]finding.Side{a.comm.ep.Rank.Side("expects " + finding.Count(expected, "byte"))}, problem.Others...)
	}
	if !a.hasEqualBlocks() {
		return problem.Advise(fmt.Sprintf("The count that %s has for %s must equal the count that is sent to it from there.",
			a.comm.ep.Rank.Job.Name(a.comm.ep.Rank.ID), a.comm.ep.Rank.Job.Name(a.comm.members[member])))
	}
	switch {
	case kind.has(receivesEach) && expected == sent*ranks:
		problem.Advice = fmt.Sprintf("The receive count is that of one rank's block, not of all %d together.", ranks)
	case kind.has(sendsEach) && sent == expected*ranks:
		problem.Advice = fmt.Sprintf("The send count is that of one rank's block, not of all %d together.", ranks)
	}
	a.blameOddOnes(problem, subject, func(voter int, _ *slot) (any, string) {
		block := a.block(voter, 0)
		if t := block.signature.Basic(); t != nil && a.isMPI() {
			return block.size, fmt.Sprintf("of %s (%s)", finding.Count(block.size, "byte"), elements(block.size, t))
		}
		return block.size, "of " + finding.Count(block.size, "byte")
	})
	return problem
}

func (a *participant) typeMismatch(member int, sent, expected datatype.Signature) {
	const subject = "ranks disagree on the type of a collective's data"
	if a.request.mismatch != nil {
		return
	}
	a.request.mismatch = fault.New(fault.Type, "%s: %v sent, %v expected", subject, sent, expected).
		With(a.side(member, fmt.Sprintf("sends %v", sent))).
		Advise("The types that are sent and received must match, element by element.")
	if a.hasEqualBlocks() && !a.exchange.Kind.has(fromRoot) {
		a.blameOddOnes(a.request.mismatch, subject, func(voter int, _ *slot) (any, string) {
			signature := a.block(voter, 0).signature
			return signature, fmt.Sprintf("of %v", signature)
		})
	}
}

// Blame rewords an error for an Internal whose members have brought different values, as describe words them.
func (g Gathered) Blame(problem *fault.Error, subject string, describe func(member int) string) *fault.Error {
	g.a.blameOddOnes(problem, subject, func(member int, _ *slot) (any, string) { return describe(member), describe(member) })
	return problem
}
