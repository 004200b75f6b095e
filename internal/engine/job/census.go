package job

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/finding"
)

const maxCensusSides = 12

// A Vote is what one rank brings to a collective at which all must bring the same.
type Vote struct {
	ID     ID
	Site   Site
	Value  any    // is compared
	Detail string // follows the call's name
}

// A Census sorts the ranks of a collective by what they have brought.
type Census struct {
	// Parties has the votes for each value, the smallest party first.
	Parties [][]Vote
	// Decided is set if the last party holds more than half of the members, so that the rest are the odd ones out.
	Decided bool
	Sides   []finding.Side // in the order of the parties
}

// TakeCensus counts the votes of some or all of a number of members.
func (j *Job) TakeCensus(votes []Vote, members int) (c Census) {
	partyOf := map[any]int{}
	for _, vote := range votes {
		party, known := partyOf[vote.Value]
		if !known {
			party, partyOf[vote.Value], c.Parties = len(c.Parties), len(c.Parties), append(c.Parties, nil)
		}
		c.Parties[party] = append(c.Parties[party], vote)
	}
	slices.SortStableFunc(c.Parties, func(a, b []Vote) int { return cmp.Compare(len(a), len(b)) })
	c.Decided = len(c.Parties) > 1 && 2*len(c.Usual()) > members
	for i, party := range c.Parties {
		if len(c.Sides) < maxCensusSides || i == len(c.Parties)-1 {
			c.Sides = append(c.Sides, j.sidesOf(party)...)
		} else if i == len(c.Parties)-2 {
			c.Sides = append(c.Sides, finding.Side{Who: "others", What: "differ in yet other ways"})
		}
	}
	return c
}

// Usual is the largest party.
func (c Census) Usual() []Vote { return c.Parties[len(c.Parties)-1] }

// Odd names the ranks outside the largest party.
func (c Census) Odd() (odd []ID) {
	for _, vote := range slices.Concat(c.Parties[:len(c.Parties)-1]...) {
		odd = append(odd, vote.ID)
	}
	return odd
}

// sidesOf gives one side for the ranks that make a call at one line.
func (j *Job) sidesOf(party []Vote) (sides []finding.Side) {
	var ranks [][]ID
	sideOf := map[string]int{} // each process has a site of its own for one text
	for _, vote := range party {
		call, stack := j.Unresolved(vote.Site)
		key := call + vote.Detail + stack
		at, known := sideOf[key]
		if !known {
			side := j.Side(vote.ID, vote.Site, vote.Detail)
			if at = slices.IndexFunc(sides, func(s finding.Side) bool { return s.What == side.What && s.Lines() == side.Lines() }); at < 0 {
				at, sides, ranks = len(sides), append(sides, side), append(ranks, nil)
			}
			sideOf[key] = at
		}
		ranks[at] = append(ranks[at], vote.ID)
	}
	for i := range sides {
		sides[i].Who = j.Names(ranks[i])
	}
	return sides
}

// Names is Name for several ranks: "ranks 0, 2-5".
func (j *Job) Names(ids []ID) string {
	var ranks []int
	world := j.WorldOf(ids[0])
	for _, id := range ids {
		if j.WorldOf(id) == world {
			ranks = append(ranks, j.WorldRank(id))
		}
	}
	slices.Sort(ranks)
	names := finding.Ranks("rank", ranks) + finding.OfWorld(world.Number())
	if others := len(ids) - len(ranks); others > 0 {
		return fmt.Sprintf("%s and %d of other worlds", names, others)
	}
	return names
}

// Subject is Names with a verb, of which it takes the singular and the plural.
func (j *Job) Subject(ids []ID, one, several string) string {
	if len(ids) == 1 {
		return j.Names(ids) + " " + one
	}
	return j.Names(ids) + " " + several
}
