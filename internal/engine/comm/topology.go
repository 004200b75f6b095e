package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

// A Shape is a topology that all its ranks know whole: a grid or a graph.
type Shape interface {
	topology.Topology
	Size() int
}

// WithShape makes a communicator of c's first ranks, in order. The rest get nil.
func (c *Comm) WithShape(shape Shape) (*Comm, error) {
	rank, err := c.MapShape(shape)
	if err != nil {
		return nil, err
	}
	made := c.split("create "+shape.Kind().String(), placement{colour: min(rank, 0)}, false)
	if made == nil {
		return nil, nil
	}
	if made.Size() != shape.Size() {
		made.Free()
		return nil, fault.New(fault.Topology, "ranks passed topologies of different sizes")
	}
	made.Topology = shape
	return made, nil
}

// MapShape is the rank that WithShape would give the caller, or Undefined.
func (c *Comm) MapShape(shape Shape) (int, error) {
	switch {
	case c.IsInter():
		return 0, c.RequireIntra()
	case shape.Size() > c.Size():
		return 0, fault.New(fault.Arg, "a topology of %d ranks does not fit %s, which has %d", shape.Size(), c, c.Size())
	case c.rank >= shape.Size():
		return Undefined, nil
	default:
		return c.rank, nil
	}
}

// SplitCart is the second half of MPI_Cart_sub: it takes what topology.Cart.Sub gives.
func (c *Comm) SplitCart(sub *topology.Cart, colour int) (*Comm, error) {
	made := c.split("split grid", placement{colour: colour}, false)
	if made.Size() != sub.Size() {
		made.Free()
		return nil, fault.New(fault.Topology, "ranks kept different dimensions of a grid")
	}
	made.Topology = sub
	return made, nil
}

// WithNeighbors makes a communicator in which each rank has named its own neighbours, already checked.
func (c *Comm) WithNeighbors(own *topology.DistGraph) (*Comm, error) {
	if err := c.RequireIntra(); err != nil {
		return nil, err
	}
	if c.ep.Rank.Job.Strict() {
		c.checkEdges(own)
	}
	return c.withGraph(own), nil
}

func (c *Comm) withGraph(own *topology.DistGraph) *Comm {
	made := c.Private("create distributed graph")
	made.Name, made.Topology = "", own
	return made
}

// An Edge of a distributed graph.
type Edge struct{ From, To, Weight int }

// WithEdges makes a communicator whose graph has the edges of all ranks together.
func (c *Comm) WithEdges(edges []Edge, weighted bool) (*Comm, error) {
	if err := c.RequireIntra(); err != nil {
		return nil, err
	}
	for _, edge := range edges {
		if min(edge.From, edge.To) < 0 || max(edge.From, edge.To) >= c.Size() {
			return nil, fault.New(fault.Rank, "the edge from %d to %d is not within %s", edge.From, edge.To, c)
		}
		if weighted && edge.Weight < 0 {
			return nil, fault.New(fault.Arg, "the edge from %d to %d has the negative weight %d", edge.From, edge.To, edge.Weight)
		}
	}
	own := &topology.DistGraph{Weighted: weighted}
	_ = c.DoInternal(Internal{Name: "gather edges", Data: bytesOf(edges), Read: func(g Gathered) error {
		for member := range g.Size() {
			for _, edge := range datatype.View[Edge](g.Data(member)) {
				if edge.To == c.rank {
					own.Sources, own.SourceWeights = append(own.Sources, edge.From), append(own.SourceWeights, edge.Weight)
				}
				if edge.From == c.rank {
					own.Destinations, own.DestinationWeights = append(own.Destinations, edge.To), append(own.DestinationWeights, edge.Weight)
				}
			}
		}
		return nil
	}})
	if !weighted {
		own.SourceWeights, own.DestinationWeights = nil, nil
	}
	return c.withGraph(own), nil
}

// A neighborhood is a topology that has one rank's neighbours at hand.
type neighborhood struct {
	topology.Topology
	sources, destinations []int
}

func (n *neighborhood) Neighbors(int) (sources, destinations []int) { return n.sources, n.destinations }

func (c *Comm) neighbors() *neighborhood {
	if n := &c.own; n.Topology != c.Topology {
		n.Topology = c.Topology
		n.sources, n.destinations = c.Topology.Neighbors(c.rank)
	}
	return &c.own
}
