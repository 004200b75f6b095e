package topology_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/topology"
)

func Example() {
	dims, _ := topology.Dims(180, []int{0, 0})
	grid, _ := topology.NewCart(dims, []bool{true, false})
	neighbors, _ := grid.Neighbors(0)
	fmt.Println(dims, neighbors)
	// Output: [15 12] [168 12 -3 1]
}

// leastSpread tries every way to write n as count descending factors.
func leastSpread(n, count int, chosen []int) int {
	if count == 0 {
		if n != 1 {
			return math.MaxInt
		}
		return chosen[0] - chosen[len(chosen)-1]
	}
	best := math.MaxInt
	for d := 1; d <= n && (len(chosen) == 0 || d <= chosen[len(chosen)-1]); d++ {
		if n%d == 0 {
			best = min(best, leastSpread(n/d, count-1, append(chosen, d)))
		}
	}
	return best
}

func checkFactors(t *testing.T, n, count int) []int {
	t.Helper()
	dims, err := topology.Dims(n, make([]int, count))
	product := 1
	for _, d := range dims {
		product *= d
	}
	if err != nil || product != n || !slices.IsSortedFunc(dims, func(a, b int) int { return b - a }) {
		t.Fatalf("%d in %d: %v, %v", n, count, dims, err)
	}
	return dims
}

func TestDimsAreAsCloseAsCanBe(t *testing.T) {
	for n := 1; n <= 1500; n++ {
		for count := 1; count <= 6; count++ {
			dims := checkFactors(t, n, count)
			if want := leastSpread(n, count, nil); dims[0]-dims[count-1] != want {
				t.Fatalf("%d in %d: %v, but a spread of %d can be had", n, count, dims, want)
			}
		}
	}
}

func TestDimsOfHugeSizes(t *testing.T) {
	for _, n := range []int{math.MaxInt32, 1 << 30, 2095133040, 1816214400, 1990656000, 1009 << 20} {
		for count := 1; count <= 33; count++ {
			checkFactors(t, n, count)
		}
	}
}

func TestDimsBreaksTiesAsMPICHDoes(t *testing.T) {
	for n, want := range map[int][]int{360: {10, 6, 6}, 98784: {14, 14, 9, 8, 7}} {
		if dims := checkFactors(t, n, len(want)); !slices.Equal(dims, want) {
			t.Errorf("got %v, want %v", dims, want)
		}
	}
}

func TestDimsKeepsFixedEntries(t *testing.T) {
	if dims, err := topology.Dims(24, []int{0, 4, 0}); err != nil || !slices.Equal(dims, []int{3, 4, 2}) {
		t.Errorf("got %v, %v", dims, err)
	}
	if dims, err := topology.Dims(1, nil); err != nil || len(dims) != 0 {
		t.Errorf("got %v, %v", dims, err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	line, _ := topology.NewCart([]int{3}, nil)
	point, _ := topology.NewCart(nil, nil)
	_, _, shiftPoint := point.Shift(0, 0, 1)
	_, _, shiftAside := line.Shift(0, 1, 1)
	for name, c := range map[string]struct{ got, want error }{
		"no ranks":          {errorOf(topology.Dims(0, []int{0})), topology.ErrDims},
		"not a divisor":     {errorOf(topology.Dims(7, []int{0, 3})), topology.ErrDims},
		"too few ranks":     {errorOf(topology.Dims(8, []int{2, 2})), topology.ErrDims},
		"negative":          {errorOf(topology.Dims(8, []int{-2, 0})), topology.ErrDims},
		"empty dimension":   {errorOf(topology.NewCart([]int{2, 0}, nil)), topology.ErrDims},
		"overflow":          {errorOf(topology.NewCart([]int{1 << 16, 1 << 16}, nil)), topology.ErrDims},
		"periods":           {errorOf(topology.NewCart([]int{2}, []bool{true, true})), topology.ErrArg},
		"off the edge":      {errorOf(line.Rank([]int{3})), topology.ErrArg},
		"no such rank":      {errorOf(line.Coords(3)), topology.ErrRank},
		"shift of a point":  {shiftPoint, topology.ErrDims},
		"no such dimension": {shiftAside, topology.ErrArg},
		"falling index":     {errorOf(topology.NewGraph([]int{2, 1}, []int{0})), topology.ErrArg},
		"missing edges":     {errorOf(topology.NewGraph([]int{2}, []int{0})), topology.ErrArg},
		"edge to nowhere":   {errorOf(topology.NewGraph([]int{1}, []int{1})), topology.ErrRank},
		"far source":        {(&topology.DistGraph{Sources: []int{2}}).Check(2), topology.ErrRank},
		"missing weight":    {(&topology.DistGraph{Destinations: []int{1}, Weighted: true}).Check(2), topology.ErrArg},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func drawCart(t *rapid.T) *topology.Cart {
	dims := rapid.SliceOfN(rapid.IntRange(1, 4), 0, 4).Draw(t, "dims")
	grid, err := topology.NewCart(dims, rapid.SliceOfN(rapid.Bool(), len(dims), len(dims)).Draw(t, "periodic"))
	if err != nil {
		t.Fatal(err)
	}
	return grid
}

func TestShiftsAndNeighborsFollowCoordinates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grid := drawCart(t)
		rank, steps := rapid.IntRange(0, grid.Size()-1).Draw(t, "rank"), rapid.IntRange(-9, 9).Draw(t, "steps")
		moved := func(dimension, by int) int {
			coords, _ := grid.Coords(rank)
			coords[dimension] += by
			if there, err := grid.Rank(coords); err == nil {
				return there
			}
			return topology.NoRank
		}
		var want []int
		for dimension := range grid.Dims() {
			source, destination, err := grid.Shift(rank, dimension, steps)
			if err != nil || moved(dimension, 0) != rank || source != moved(dimension, -steps) || destination != moved(dimension, steps) {
				t.Fatalf("dimension %d: %d, %d, %v", dimension, source, destination, err)
			}
			want = append(want, moved(dimension, -1), moved(dimension, 1))
		}
		if got, _ := grid.Neighbors(rank); !slices.Equal(got, want) {
			t.Fatalf("neighbors %v, want %v", got, want)
		}
	})
}

func TestSubGridsPartitionInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grid := drawCart(t)
		keep := rapid.SliceOfN(rapid.Bool(), len(grid.Dims()), len(grid.Dims())).Draw(t, "keep")
		members := map[int]int{}
		for rank := range grid.Size() {
			sub, color, err := grid.Sub(keep, rank)
			if err != nil {
				t.Fatal(err)
			}
			coords, _ := grid.Coords(rank)
			var want []int
			for i, x := range coords {
				if keep[i] {
					want = append(want, x)
				}
			}
			if got, err := sub.Coords(members[color]); err != nil || !slices.Equal(got, want) || color >= grid.Size()/sub.Size() {
				t.Fatalf("rank %d is at %v of part %d, want %v (%v)", rank, got, color, want, err)
			}
			members[color]++
		}
	})
}

func TestGraphKeepsRepeatedEdges(t *testing.T) {
	graph, err := topology.NewGraph([]int{3, 3, 4}, []int{2, 2, 0, 1})
	if err != nil {
		t.Fatal(err)
	}
	for rank, want := range [][]int{{2, 2, 0}, {}, {1}, nil} {
		if got, _ := graph.Neighbors(rank); !slices.Equal(got, want) {
			t.Errorf("rank %d has %v, want %v", rank, got, want)
		}
	}
}
