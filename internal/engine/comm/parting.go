package comm

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A rank that skips a collective may go unnoticed for as long as its calls are like those that they meet. So a strict
// job keeps each member's latest sites, in a ring of words that hold a site above the low bits of its collective's number.

const (
	numberBits = 20
	maxShift   = 16 // calls that a rank is thought to have skipped or added
)

func historyDepth(members int) int { return max(min(1024, 1<<16/members), 2) }

func historySize(members int) int { return shm.SizeOf[shm.Word](members * historyDepth(members)) }

func (r *record) remembered(segment *shm.Segment, number uint32, member int) *shm.Word {
	depth := historyDepth(r.size)
	return &shm.Slice[shm.Word](segment, shm.Offset(r.history.Load()), r.size*depth)[int(number)%depth*r.size+member]
}

func (c *Comm) remember(site job.Site) {
	c.ep.Rank.Install(&c.record.history, historySize(len(c.members)))
	c.record.remembered(c.ep.segment, c.collectives, c.index).Store(int64(site)<<numberBits | int64(c.collectives%(1<<numberBits)))
}

// history gives the latest calls of two members, as far back as both are known, with this one last.
func (m Meeting) history(j *job.Job, ids [2]job.ID) (calls [2][]finding.Side) {
	r, members, _ := m.open(j)
	indices, described := [2]int{members.RankOf(ids[0]), members.RankOf(ids[1])}, map[job.Site]finding.Side{}
	for number := m.Number; number > 0 && r.history.Load() != 0; number-- {
		words := [2]int64{r.remembered(j.Segment, number, indices[0]).Load(), r.remembered(j.Segment, number, indices[1]).Load()}
		if slices.ContainsFunc(words[:], func(word int64) bool { return word == 0 || uint32(word)%(1<<numberBits) != number%(1<<numberBits) }) {
			break
		}
		for i, word := range words {
			site := job.Site(word >> numberBits)
			if _, known := described[site]; !known {
				described[site] = j.Side(ids[i], site, "")
			}
			side := described[site]
			side.Who = j.Name(ids[i])
			calls[i] = append(calls[i], side)
		}
	}
	slices.Reverse(calls[0])
	slices.Reverse(calls[1])
	return calls
}

func sameCall(a, b finding.Side) bool { return a.What == b.What && a.SamePlace(b) }

// parting says where the smallest and the largest party of a census went different ways, if they are in different calls.
func (m Meeting) parting(j *job.Job, c job.Census) (sides []finding.Side, advice []string) {
	odd, usual := c.Parties[0][0], c.Usual()[0]
	oddCall, usualCall := j.Side(odd.ID, odd.Site, ""), j.Side(usual.ID, usual.Site, "")
	// Without their callers, two calls of one wrapper look alike.
	isWrapped := !j.Strict() && slices.ContainsFunc(c.Sides, func(s finding.Side) bool { return s.Lines() != oddCall.Lines() || s.Lines() != usualCall.Lines() })
	if alike := sameCall(oddCall, usualCall); alike && !isWrapped {
		return nil, nil
	} else if !alike && oddCall.What == usualCall.What {
		advice = []string{"These are calls at different places. Unless they are meant to meet, a rank has skipped or added a collective."}
	}
	if !j.Strict() {
		return nil, append(advice, "The ranks may have parted at an earlier collective. A run with -seed 4 looks for it.")
	}
	calls := m.history(j, [2]job.ID{odd.ID, usual.ID})
	now, whole := len(calls[0])-1, len(calls[0]) == int(m.Number)
	skipped, skips := skippedFrom(calls[0], calls[1], whole, sameCall)
	added, adds := skippedFrom(calls[1], calls[0], whole, sameCall)
	at, what := skipped, ""
	switch {
	case skips > 0 && adds > 0 && skipped == added:
		what = "one has made a call there that the other has not"
	case skips > 0 && adds == 0:
		what = fmt.Sprintf("%s did not make the %s%s that %s made", oddCall.Who, calls[1][at].Mention(), andMore(skips), usualCall.Who)
	case adds > 0 && skips == 0:
		at = added
		what = fmt.Sprintf("%s made a call of %s%s that %s did not", oddCall.Who, calls[0][at].Mention(), andMore(adds), usualCall.Who)
	case now > 0 && sameCall(calls[0][now-1], calls[1][now-1]):
		last := calls[0][now-1]
		if sameCall(last, oddCall) || sameCall(last, usualCall) {
			return nil, append(advice, "Some ranks repeat "+last.Mention()+" more often than others. Check that its loop ends alike on every rank.")
		}
		return nil, append(advice, "Their last collective together was "+last.Mention()+". Look for a branch or an early return since then.")
	default:
		return nil, advice
	}
	for _, history := range calls {
		side := history[at]
		side.What += ", where they parted"
		sides = append(sides, side)
	}
	return sides, []string{fmt.Sprintf("The ranks parted %s earlier: %s.", finding.Count(now-at, "collective"), what)}
}

func andMore(calls int) string {
	if calls == 1 {
		return ""
	}
	return fmt.Sprintf(", and %s after it,", finding.Count(calls-1, "call"))
}

// skippedFrom finds the call at which two equally long histories part, if from there on the first is the second
// without a count of calls. Otherwise the count is 0. Whole histories begin at the first call of all.
func skippedFrom[T any](ahead, behind []T, whole bool, same func(a, b T) bool) (at, count int) {
	for count = 1; count <= maxShift && count < len(ahead); count++ {
		end := len(ahead) - count
		at = end
		for at > 0 && same(ahead[at-1], behind[at-1+count]) {
			at--
		}
		for at < end && same(ahead[at], behind[at]) {
			at++
		}
		if at < end && (at == 0 && whole || at > 0 && same(ahead[at-1], behind[at-1])) {
			return at, count
		}
	}
	return 0, 0
}
