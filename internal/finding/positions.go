package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxDetails = 6 // distinct waits shown for one line of source
	maxSides   = 24
)

// A Position is where one thread of a rank is.
type Position struct {
	ID, Peer     int64 // job-wide names of the rank, and of one that has to act first or 0
	Rank, World  int
	Waits        bool
	Call, Detail string
	Stack        []Frame

	inCycle bool
	side    int
}

// OfDeadlock words the positions of ranks that can never move.
func OfDeadlock(positions []Position) *Finding {
	cyclic := markCycles(positions)
	waiting := map[int64]bool{}
	for _, p := range positions {
		if p.Waits {
			waiting[p.ID] = true
		}
	}
	return OfPositions(Deadlock, deadlockHeadline(cyclic, len(waiting)-cyclic), positions)
}

// OfPositions lists positions under a headline.
func OfPositions(kind Kind, headline string, positions []Position) *Finding {
	sides := group(positions)
	return &Finding{Kind: kind, Check: string(kind), Headline: headline, Sides: sides, Waits: waitsBetween(positions)}
}

// waitsBetween lists which sides wait for which, once group has given each position its side.
func waitsBetween(positions []Position) []Wait {
	sideOf := map[int64]int{}
	for _, p := range slices.Backward(positions) {
		sideOf[p.ID] = p.side
	}
	var waits []Wait
	for _, p := range positions {
		to, known := sideOf[p.Peer]
		if w := (Wait{From: p.side, To: to, OnCycle: p.inCycle}); known && !slices.Contains(waits, w) {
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
func markCycles(positions []Position) int {
	peer := map[int64]int64{}
	for _, p := range positions {
		if p.Peer != 0 {
			peer[p.ID] = p.Peer
		}
	}
	reachedFrom, cyclic := map[int64]int64{}, map[int64]bool{}
	for _, p := range positions {
		id := p.ID
		for ; id != 0 && reachedFrom[id] == 0; id = peer[id] {
			reachedFrom[id] = p.ID
		}
		for ; id != 0 && reachedFrom[id] == p.ID && !cyclic[id] && peer[id] != 0; id = peer[id] {
			cyclic[id] = true
		}
	}
	for i := range positions {
		positions[i].inCycle = cyclic[positions[i].ID]
	}
	return len(cyclic)
}

// group gives one side for the ranks that wait alike, those on a cycle first.
func group(positions []Position) []Side {
	type line struct {
		world       int
		call, place string
		inCycle     bool
	}
	type wait struct {
		line
		detail string
	}
	slices.SortStableFunc(positions, func(a, b Position) int { return cmp.Compare(a.order(), b.order()) })
	var waits []wait
	var stacks [][]Frame
	ranks, details, sideOf := map[wait][]int{}, map[line]int{}, map[wait]int{}
	for i, p := range positions {
		w := wait{line{p.World, p.Call, Side{Stack: p.Stack}.Lines(), p.inCycle}, p.Detail}
		if ranks[w] == nil && details[w.line] >= maxDetails {
			w.detail = "likewise"
		}
		if ranks[w] == nil {
			details[w.line]++
			sideOf[w], waits = min(len(waits), maxSides), append(waits, w)
			stacks = append(stacks, p.Stack)
		}
		positions[i].side = sideOf[w]
		ranks[w] = append(ranks[w], p.Rank)
	}
	var sides []Side
	for i, w := range waits {
		if i == maxSides {
			return append(sides, Side{Who: "others", What: fmt.Sprintf("%d more kinds of wait", len(waits)-i)})
		}
		sides = append(sides, Side{
			Who:  Ranks("rank", slices.Compact(ranks[w])) + OfWorld(w.world),
			What: strings.TrimSpace(w.call + " " + w.detail),
		}.At(stacks[i]))
	}
	return sides
}

func (p Position) order() int {
	if p.inCycle {
		return 0
	}
	return 1
}
