package finding

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var rankList = regexp.MustCompile(`^ranks? ([-\d, ]*\d)`)

// Ranks lists the ranks of the first world that a side names by number.
func (s Side) Ranks() (ranks []int) {
	list := rankList.FindStringSubmatch(s.Who)
	if list == nil || strings.Contains(s.Who, " of spawn ") {
		return nil
	}
	for item := range strings.SplitSeq(list[1], ", ") {
		from, to, _ := strings.Cut(item, "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		for rank := first; rank <= max(first, last); rank++ {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// LeadWith moves the first side that names a rank of the first world to the front.
func (f *Finding) LeadWith(rank int) {
	at := slices.IndexFunc(f.Sides, func(s Side) bool { return slices.Contains(s.Ranks(), rank) })
	if at < 1 {
		return
	}
	f.Sides = slices.Concat(f.Sides[at:at+1], f.Sides[:at], f.Sides[at+1:])
	for i := range f.Waits {
		for _, side := range []*int{&f.Waits[i].From, &f.Waits[i].To} {
			if *side == at {
				*side = 0
			} else if *side < at {
				*side++
			}
		}
	}
}

// Mention words a side's call and line in passing: "MPI_Send (ring.c:19)".
func (s Side) Mention() string {
	if s.Where == "" {
		return s.What
	}
	return s.What + " (" + BaseName(s.Where) + ")"
}

// SamePlace reports whether two sides are at one line and, as far as both are known, came there the same way.
func (s Side) SamePlace(other Side) bool {
	known := min(len(s.Stack), len(other.Stack))
	return slices.Equal(s.Stack[:known], other.Stack[:known]) && (known > 0 || s.Where == other.Where)
}
