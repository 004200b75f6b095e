// Package topology holds the shapes that MPI can give a communicator: grids, graphs and distributed graphs.
//
// They are plain, immutable values that need no running job.
package topology

import "errors"

// NoRank stands for the neighbour past the edge of a grid. It is MPI_PROC_NULL.
const NoRank = -3

// Every error from this package wraps one of these.
var (
	ErrDims = errors.New("invalid dimensions") // MPI_ERR_DIMS
	ErrRank = errors.New("invalid rank")       // MPI_ERR_RANK
	ErrArg  = errors.New("invalid argument")   // MPI_ERR_ARG
)

// Kind tells the shapes apart.
type Kind int

// The kinds.
const (
	KindNone Kind = iota
	KindCart
	KindGraph
	KindDistGraph
)

// String names the kind in words.
func (k Kind) String() string {
	switch k {
	case KindCart:
		return "Cartesian"
	case KindGraph:
		return "graph"
	case KindDistGraph:
		return "distributed graph"
	default:
		return "none"
	}
}

// A Topology is a *Cart, a *Graph or a *DistGraph.
type Topology interface {
	Kind() Kind
	// Neighbors lists whom rank receives from and sends to, in the order of MPI's neighbourhood
	// collectives. The caller must not change the lists. They are empty for a rank outside the shape.
	Neighbors(rank int) (sources, destinations []int)
}

// KindOf returns the kind of t, or KindNone if t is nil.
func KindOf(t Topology) Kind {
	if t == nil {
		return KindNone
	}
	return t.Kind()
}
