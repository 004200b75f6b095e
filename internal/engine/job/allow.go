package job

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// Buffering names the reliance on a send or a rooted collective that returns before its partner has come.
const Buffering = "buffering"

// Allow adds to Config.Allow, before any rank makes a call.
func (j *Job) Allow(texts []string) {
	for _, text := range texts {
		if a, err := finding.ParseAllowance(text); err == nil { // whoever took them from the user has refused the others
			j.allowances = append(j.allowances, a)
		}
	}
}

// Allowed reports whether the user has asked to go on past every finding of a check.
func (j *Job) Allowed(check string) bool {
	return slices.ContainsFunc(j.allowances, func(a finding.Allowance) bool { return a.Check == check && a.IsWhole() })
}

// Passes reports whether a pattern matches any side of a finding. The user knows of it, so it is not shown.
func (j *Job) Passes(check string, sides ...finding.Side) bool {
	return slices.ContainsFunc(j.allowances, func(a finding.Allowance) bool {
		return a.Check == check && !a.IsWhole() && slices.ContainsFunc(sides, func(s finding.Side) bool { return !s.Incidental && a.Covers(s.Stack) })
	})
}

// AllowedHere reports whether a check is allowed, or passed for the call that the rank is in.
func (r *Rank) AllowedHere(check string) bool {
	return len(r.Job.allowances) > 0 && (r.Job.Allowed(check) || r.passesHere(check))
}

func (r *Rank) passesHere(check string) bool {
	j := r.Job
	if !slices.ContainsFunc(j.allowances, func(a finding.Allowance) bool { return a.Check == check && !a.IsWhole() }) {
		return false
	}
	w := warning{check, r.SiteWithCallers()}
	passes, known := r.passed[w]
	if !known {
		if r.passed == nil {
			r.passed = map[warning]bool{}
		}
		passes = j.Passes(check, j.Side(r.ID, w.site, ""))
		r.passed[w] = passes
	}
	return passes
}
