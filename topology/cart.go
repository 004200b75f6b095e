package topology

import (
	"fmt"
	"math"
	"slices"
)

// A Cart is a Cartesian grid. Ranks are numbered in row-major order: the last coordinate varies fastest.
type Cart struct {
	dims     []int
	periodic []bool
	size     int
}

// NewCart makes a grid. periodic says which dimensions wrap around; nil means none.
// A grid of no dimensions has one rank.
func NewCart(dims []int, periodic []bool) (*Cart, error) {
	if periodic == nil {
		periodic = make([]bool, len(dims))
	}
	if len(periodic) != len(dims) {
		return nil, fmt.Errorf("%w: %d periods for %d dimensions", ErrArg, len(periodic), len(dims))
	}
	size := 1
	for i, d := range dims {
		if d < 1 {
			return nil, fmt.Errorf("%w: dimension %d is %d", ErrDims, i, d)
		}
		if d > math.MaxInt32/size {
			return nil, fmt.Errorf("%w: %v make more than %d ranks", ErrDims, dims, math.MaxInt32)
		}
		size *= d
	}
	return &Cart{slices.Clone(dims), slices.Clone(periodic), size}, nil
}

// Kind returns KindCart.
func (c *Cart) Kind() Kind { return KindCart }

// Size returns the number of ranks.
func (c *Cart) Size() int { return c.size }

// Dims returns the length of each dimension.
func (c *Cart) Dims() []int { return slices.Clone(c.dims) }

// Periodic tells for each dimension whether it wraps around.
func (c *Cart) Periodic() []bool { return slices.Clone(c.periodic) }

// Rank returns the rank at coords, which may lie outside the grid only in periodic dimensions.
func (c *Cart) Rank(coords []int) (int, error) {
	if len(coords) != len(c.dims) {
		return 0, fmt.Errorf("%w: %d coordinates for %d dimensions", ErrArg, len(coords), len(c.dims))
	}
	rank := 0
	for i, x := range coords {
		n := c.dims[i]
		if !c.periodic[i] && (x < 0 || x >= n) {
			return 0, fmt.Errorf("%w: coordinate %d is outside 0..%d, and dimension %d is not periodic", ErrArg, x, n-1, i)
		}
		rank = rank*n + (x%n+n)%n
	}
	return rank, nil
}

// Coords returns the coordinates of rank.
func (c *Cart) Coords(rank int) ([]int, error) {
	if err := c.checkRank(rank); err != nil {
		return nil, err
	}
	coords := make([]int, len(c.dims))
	for i, n := range slices.Backward(c.dims) {
		coords[i], rank = rank%n, rank/n
	}
	return coords, nil
}

// Shift returns the ranks that lie steps before and steps after rank along a dimension, or NoRank past an edge.
func (c *Cart) Shift(rank, dimension, steps int) (source, destination int, err error) {
	if err := c.checkRank(rank); err != nil {
		return NoRank, NoRank, err
	}
	if len(c.dims) == 0 {
		return NoRank, NoRank, fmt.Errorf("%w: a grid of no dimensions cannot be shifted", ErrDims)
	}
	if dimension < 0 || dimension >= len(c.dims) {
		return NoRank, NoRank, fmt.Errorf("%w: dimension %d is outside 0..%d", ErrArg, dimension, len(c.dims)-1)
	}
	if c.periodic[dimension] {
		steps %= c.dims[dimension]
	}
	return c.step(rank, dimension, -steps), c.step(rank, dimension, steps), nil
}

// Sub splits the grid into parts that keep only some dimensions. It returns the shape of a part,
// and the number of the part that holds rank. Within a part, ranks keep their order.
func (c *Cart) Sub(keep []bool, rank int) (sub *Cart, color int, err error) {
	if len(keep) != len(c.dims) {
		return nil, 0, fmt.Errorf("%w: %d flags for %d dimensions", ErrArg, len(keep), len(c.dims))
	}
	coords, err := c.Coords(rank)
	if err != nil {
		return nil, 0, err
	}
	sub = &Cart{size: 1}
	for i, n := range c.dims {
		if keep[i] {
			sub.dims = append(sub.dims, n)
			sub.periodic = append(sub.periodic, c.periodic[i])
			sub.size *= n
		} else {
			color = color*n + coords[i]
		}
	}
	return sub, color, nil
}

// Neighbors lists, for each dimension, the rank one step before and the rank one step after.
// Sources and destinations are the same list.
func (c *Cart) Neighbors(rank int) (sources, destinations []int) {
	if c.checkRank(rank) != nil {
		return nil, nil
	}
	neighbors := make([]int, 0, 2*len(c.dims))
	for dimension := range c.dims {
		neighbors = append(neighbors, c.step(rank, dimension, -1), c.step(rank, dimension, 1))
	}
	return neighbors, neighbors
}

func (c *Cart) step(rank, dimension, steps int) int {
	stride := 1
	for _, n := range c.dims[dimension+1:] {
		stride *= n
	}
	n := c.dims[dimension]
	from := rank / stride % n
	to := from + steps
	if c.periodic[dimension] {
		to = (to + n) % n
	}
	if to < 0 || to >= n {
		return NoRank
	}
	return rank + (to-from)*stride
}

func (c *Cart) checkRank(rank int) error {
	if rank < 0 || rank >= c.size {
		return fmt.Errorf("%w: %d is outside the grid's 0..%d", ErrRank, rank, c.size-1)
	}
	return nil
}
