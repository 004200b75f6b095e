package finding_test

import (
	"slices"
	"testing"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// waiting is a position for each rank, which waits for the given one, or for -1 has ended.
func waiting(peers ...int) (positions []finding.Position) {
	for rank, peer := range peers {
		p := finding.Position{ID: int64(rank + 1), Rank: rank, Detail: "already ended"}
		if peer >= 0 {
			p.Waits, p.Peer, p.Call, p.Detail = true, int64(peer+1), "MPI_Recv", ""
		}
		positions = append(positions, p)
	}
	return positions
}

func TestDeadlockNamesItsCycleFirst(t *testing.T) {
	for _, c := range []struct {
		peers    []int
		headline string
		who      []string
	}{
		{[]int{0}, "1 rank waits for itself", []string{"rank 0"}},
		{[]int{1, -1}, "1 rank waits, and no rank is left to release it", []string{"rank 0", "rank 1"}},
		{[]int{1, 2, 3, 2}, "2 ranks wait for each other, and 2 wait for them", []string{"ranks 2-3", "ranks 0-1"}},
		{[]int{1, 0, 3, 2, 0}, "4 ranks wait for each other, and 1 waits for them", []string{"ranks 0-3", "rank 4"}},
	} {
		f := finding.OfDeadlock(waiting(c.peers...))
		var who []string
		for _, side := range f.Sides {
			who = append(who, side.Who)
		}
		if f.Headline != c.headline || !slices.Equal(who, c.who) {
			t.Errorf("peers %v gave\n%v", c.peers, f)
		}
	}
}

func TestLeadingWithARankKeepsWhoWaitsForWhom(t *testing.T) {
	f := finding.OfDeadlock(waiting(1, 0, 0, 0, -1))
	pairs := func() (all []string) {
		for _, w := range f.Waits {
			all = append(all, f.Sides[w.From].Who+" for "+f.Sides[w.To].Who)
		}
		return all
	}
	before := pairs()
	if f.LeadWith(3); !slices.Equal(f.Sides[0].Ranks(), []int{2, 3}) || !slices.Equal(pairs(), before) {
		t.Errorf("waits %q became %q in\n%v", before, pairs(), f)
	}
}
