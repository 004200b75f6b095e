package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Group is an ordered set of ranks. It never changes.
type Group []job.ID

// Likeness is the result of a comparison, from most alike to least.
type Likeness int

// The results, numbered as in the standard ABI.
const ( //c:mpi
	Identical Likeness = iota + 201 // = MPI_IDENT
	Congruent                       // = MPI_CONGRUENT
	Similar                         // = MPI_SIMILAR
	Unequal                         // = MPI_UNEQUAL
)

// RankOf is the number of id in the group, or Undefined.
func (g Group) RankOf(id job.ID) int {
	if rank := slices.Index(g, id); rank >= 0 {
		return rank
	}
	return Undefined
}

func (g Group) ranks() map[job.ID]int {
	ranks := make(map[job.ID]int, len(g))
	for rank, id := range g {
		ranks[id] = rank
	}
	return ranks
}

// Compare gives Identical, Similar or Unequal.
func (g Group) Compare(other Group) Likeness {
	switch {
	case slices.Equal(g, other):
		return Identical
	case len(g) == len(other) && len(g.Difference(other)) == 0:
		return Similar
	default:
		return Unequal
	}
}

// Translate gives the numbers in other of some of g's ranks: Undefined for those it lacks.
func (g Group) Translate(ranks []int, other Group) ([]int, error) {
	there, translated := other.ranks(), make([]int, len(ranks))
	for i, rank := range ranks {
		if rank == ProcNull {
			translated[i] = ProcNull
			continue
		}
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		var found bool
		if translated[i], found = there[g[rank]]; !found {
			translated[i] = Undefined
		}
	}
	return translated, nil
}

func (g Group) checkRank(rank int) error {
	if rank < 0 || rank >= len(g) {
		return fault.New(fault.Rank, "rank %d is not in a group of %d", rank, len(g))
	}
	return nil
}

func (g Group) filter(other Group, keepShared bool) Group {
	there := other.ranks()
	return slices.DeleteFunc(slices.Clone(g), func(id job.ID) bool {
		_, shared := there[id]
		return shared != keepShared
	})
}

// Union is g, then the rest of other.
func (g Group) Union(other Group) Group { return slices.Concat(g, other.Difference(g)) }

// Intersection keeps the order of g.
func (g Group) Intersection(other Group) Group { return g.filter(other, true) }

// Difference is g without other.
func (g Group) Difference(other Group) Group { return g.filter(other, false) }

// Include picks distinct ranks, in the order given.
func (g Group) Include(ranks []int) (Group, error) {
	picked, seen := make(Group, len(ranks)), make(map[int]bool, len(ranks))
	for i, rank := range ranks {
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		if seen[rank] {
			return nil, fault.New(fault.Rank, "rank %d is listed twice", rank)
		}
		picked[i], seen[rank] = g[rank], true
	}
	return picked, nil
}

// Exclude drops distinct ranks.
func (g Group) Exclude(ranks []int) (Group, error) {
	dropped, err := g.Include(ranks)
	if err != nil {
		return nil, err
	}
	return g.Difference(dropped), nil
}

// Expand lists the ranks of triples of first, last and stride, for Include or Exclude.
func (g Group) Expand(ranges [][3]int) ([]int, error) {
	var ranks []int
	for _, r := range ranges {
		first, last, stride := r[0], r[1], r[2]
		if stride == 0 || (last-first)*stride < 0 {
			return nil, fault.New(fault.Arg, "a stride of %d does not lead from rank %d to rank %d", stride, first, last)
		}
		for rank := first; (last-rank)*stride >= 0; rank += stride {
			if err := g.checkRank(rank); err != nil {
				return nil, err
			}
			ranks = append(ranks, rank)
		}
	}
	return ranks, nil
}
