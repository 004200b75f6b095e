package topology

import (
	"fmt"
	"slices"
)

// A Graph lists the neighbours of every rank. Repeated edges and edges from a rank to itself are legal.
type Graph struct {
	index, edges []int
}

// NewGraph makes a graph of len(index) ranks, as MPI_Graph_create describes one: edges holds the
// neighbours of rank 0, then those of rank 1, and so on, and index[r] is where those of rank r end.
func NewGraph(index, edges []int) (*Graph, error) {
	end := 0
	for rank, next := range index {
		if next < end {
			return nil, fmt.Errorf("%w: index[%d] is %d, and must be at least %d", ErrArg, rank, next, end)
		}
		end = next
	}
	if end != len(edges) {
		return nil, fmt.Errorf("%w: the index counts %d edges, but there are %d", ErrArg, end, len(edges))
	}
	if err := checkRanks("edges", edges, len(index)); err != nil {
		return nil, err
	}
	return &Graph{slices.Clone(index), slices.Clone(edges)}, nil
}

// Kind returns KindGraph.
func (g *Graph) Kind() Kind { return KindGraph }

// Size returns the number of ranks.
func (g *Graph) Size() int { return len(g.index) }

// Index returns the index that the graph was made from.
func (g *Graph) Index() []int { return slices.Clone(g.index) }

// Edges returns the edges that the graph was made from.
func (g *Graph) Edges() []int { return slices.Clone(g.edges) }

// Neighbors lists the neighbours of rank. Sources and destinations are the same list.
func (g *Graph) Neighbors(rank int) (sources, destinations []int) {
	if rank < 0 || rank >= len(g.index) {
		return nil, nil
	}
	start := 0
	if rank > 0 {
		start = g.index[rank-1]
	}
	neighbors := slices.Clip(g.edges[start:g.index[rank]])
	return neighbors, neighbors
}

// A DistGraph is one rank's part of a directed graph: the edges that end and start at it.
// Do not change it once a communicator has it.
type DistGraph struct {
	Sources, Destinations []int
	// Weighted says whether the graph has weights, since a rank with no edges has none to show.
	Weighted                          bool
	SourceWeights, DestinationWeights []int
}

// Kind returns KindDistGraph.
func (g *DistGraph) Kind() Kind { return KindDistGraph }

// Neighbors returns Sources and Destinations. It ignores its argument, since g knows of one rank only.
func (g *DistGraph) Neighbors(int) (sources, destinations []int) { return g.Sources, g.Destinations }

// Check reports whether g is valid among size ranks.
func (g *DistGraph) Check(size int) error {
	if err := g.checkSide("sources", g.Sources, g.SourceWeights, size); err != nil {
		return err
	}
	return g.checkSide("destinations", g.Destinations, g.DestinationWeights, size)
}

func (g *DistGraph) checkSide(name string, ranks, weights []int, size int) error {
	switch {
	case !g.Weighted && len(weights) > 0:
		return fmt.Errorf("%w: the %s have weights, but the graph is not weighted", ErrArg, name)
	case g.Weighted && len(weights) != len(ranks):
		return fmt.Errorf("%w: %d weights for %d %s", ErrArg, len(weights), len(ranks), name)
	}
	for i, weight := range weights {
		if weight < 0 {
			return fmt.Errorf("%w: the weight of %s[%d] is %d", ErrArg, name, i, weight)
		}
	}
	return checkRanks(name, ranks, size)
}

func checkRanks(name string, ranks []int, size int) error {
	for i, rank := range ranks {
		if rank < 0 || rank >= size {
			return fmt.Errorf("%w: %s[%d] is %d, outside 0..%d", ErrRank, name, i, rank, size-1)
		}
	}
	return nil
}
