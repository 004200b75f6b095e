package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	maxDetails = 6 // distinct waits shown for one line of source
	maxSides   = 24
)

// A position is where one thread of a rank was at the last inquiry.
type position struct {
	id           ID
	site         Site
	detail       string
	peer         ID
	inCycle      bool
	hasNoWaiters bool
	side         int
}

func (j *Job) positions() []position {
	var all []position
	inquiry := j.header.inquiry.Load()
	for id, r := range j.all() {
		before := len(all)
		for w := range j.waiters(r) {
			if w.answered.Load() == inquiry && r.gone.Load() == 0 {
				all = append(all, position{id: id, site: w.site, detail: string(w.detail[:w.length]), peer: w.peer})
			}
		}
		if len(all) == before {
			all = append(all, position{id: id, detail: idleDetail(r), hasNoWaiters: true})
		}
	}
	return all
}

func idleDetail(r *record) string {
	switch {
	case r.gone.Load() != 0:
		return "already ended"
	case State(r.state.Load()) == Starting:
		return "running, not yet initialized"
	case State(r.state.Load()) == Finalized:
		return "running, already finalized"
	default:
		return "running"
	}
}

func (j *Job) deadlock() *finding.Finding {
	positions := j.positions()
	cyclic := markCycles(positions)
	waiting := map[ID]bool{}
	for _, p := range positions {
		if !p.hasNoWaiters {
			waiting[p.id] = true
		}
	}
	return j.describePositions(finding.Deadlock, deadlockHeadline(cyclic, len(waiting)-cyclic), positions)
}

func (j *Job) describePositions(kind finding.Kind, headline string, positions []position) *finding.Finding {
	sides := j.group(positions)
	return &finding.Finding{Kind: kind, Check: string(kind), Headline: headline, Sides: sides, Waits: waitsBetween(positions)}
}

// waitsBetween lists which sides wait for which, once group has given each position its side.
func waitsBetween(positions []position) []finding.Wait {
	sideOf := map[ID]int{}
	for _, p := range slices.Backward(positions) {
		sideOf[p.id] = p.side
	}
	var waits []finding.Wait
	for _, p := range positions {
		to, known := sideOf[p.peer]
		if w := (finding.Wait{From: p.side, To: to, OnCycle: p.inCycle}); known && !slices.Contains(waits, w) {
			waits = append(waits, w)
		}
	}
	return waits
}

func deadlockHeadline(cyclic, others int) string {
	var headline, them string
	switch cyclic {
	case 0:
		if others == 1 {
			return "1 rank waits, and no rank is left to release it"
		}
		return fmt.Sprintf("%d ranks wait, and no rank is left to release them", others)
	case 1:
		headline, them = "1 rank waits for itself", "it"
	default:
		headline, them = fmt.Sprintf("%d ranks wait for each other", cyclic), "them"
	}
	switch others {
	case 0:
		return headline
	case 1:
		return headline + ", and 1 waits for " + them
	default:
		return fmt.Sprintf("%s, and %d wait for %s", headline, others, them)
	}
}

// markCycles follows each rank to the one it waits for, and counts the ranks that lie on a cycle.
func markCycles(positions []position) int {
	peer := map[ID]ID{}
	for _, p := range positions {
		if p.peer != 0 {
			peer[p.id] = p.peer
		}
	}
	reachedFrom, cyclic := map[ID]ID{}, map[ID]bool{}
	for _, p := range positions {
		id := p.id
		for ; id != 0 && reachedFrom[id] == 0; id = peer[id] {
			reachedFrom[id] = p.id
		}
		for ; id != 0 && reachedFrom[id] == p.id && !cyclic[id] && peer[id] != 0; id = peer[id] {
			cyclic[id] = true
		}
	}
	for i := range positions {
		positions[i].inCycle = cyclic[positions[i].id]
	}
	return len(cyclic)
}

// group gives one side for the ranks that wait alike, those on a cycle first.
func (j *Job) group(positions []position) []finding.Side {
	type line struct {
		world       World
		call, place string
		inCycle     bool
	}
	type wait struct {
		line
		detail string
	}
	slices.SortStableFunc(positions, func(a, b position) int { return cmp.Compare(a.order(), b.order()) })
	var waits []wait
	ranks, details, described := map[wait][]int{}, map[line]int{}, map[Site][2]string{}
	sideOf := map[wait]int{}
	for i, p := range positions {
		if _, known := described[p.site]; !known {
			call, place := j.Describe(p.site)
			described[p.site] = [2]string{call, place}
		}
		r := j.record(p.id)
		w := wait{line{j.world(r.world), described[p.site][0], described[p.site][1], p.inCycle}, p.detail}
		if ranks[w] == nil && details[w.line] >= maxDetails {
			w.detail = "likewise"
		}
		if ranks[w] == nil {
			details[w.line]++
			sideOf[w], waits = min(len(waits), maxSides), append(waits, w)
		}
		positions[i].side = sideOf[w]
		ranks[w] = append(ranks[w], int(r.rank))
	}
	var sides []finding.Side
	for i, w := range waits {
		if i == maxSides {
			return append(sides, finding.Side{Who: "others", What: fmt.Sprintf("%d more kinds of wait", len(waits)-i)})
		}
		sides = append(sides, finding.Side{
			Who:  finding.Ranks("rank", slices.Compact(ranks[w])) + w.world.suffix(),
			What: strings.TrimSpace(w.call + " " + w.detail), Where: w.place,
		})
	}
	return sides
}

func (p position) order() int {
	if p.inCycle {
		return 0
	}
	return 1
}
