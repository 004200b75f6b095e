package sim_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/topology"
)

// A round is the arguments of every collective, from which each rank can work out its result alone.
type round struct {
	Size, Root, Count, Salt int
	InPlace, Nonblocking    bool
}

var rounds = rapid.Custom(func(t *rapid.T) round {
	size := rapid.IntRange(1, propertyRanks).Draw(t, "size")
	return round{
		size, rapid.IntRange(0, size-1).Draw(t, "root"), rapid.SampledFrom([]int{1, 0, 2, 3, 300}).Draw(t, "count"),
		rapid.IntRange(0, 99).Draw(t, "salt"), rapid.Bool().Draw(t, "in place"), rapid.Bool().Draw(t, "nonblocking"),
	}
})

func (r round) block(from, to int) []int { return sequence(r.Salt+1000*from+10*to, r.Count) }

func (r round) uneven(from, to int) []int { return sequence(1000*from+10*to, (r.Salt+from+2*to)%4) }

func (r round) each(block func(peer int) []int) [][]int {
	blocks := make([][]int, r.Size)
	for peer := range blocks {
		blocks[peer] = block(peer)
	}
	return blocks
}

func (r round) joined(block func(peer int) []int) []int { return slices.Concat(r.each(block)...) }

func (r round) run(blocking func(), start func() *sim.Request) {
	if r.Nonblocking {
		start().Wait()
	} else {
		blocking()
	}
}

// within moves a block to where an in-place call expects it.
func (r round) within(place, block []int) []int {
	if !r.InPlace {
		return block
	}
	copy(place, block)
	return place
}

func blanks(like [][]int) [][]int {
	blocks := make([][]int, len(like))
	for i := range blocks {
		blocks[i] = make([]int, len(like[i]))
	}
	return blocks
}

func expectInts(what string, got, want []int) {
	expect(what, append([]int{}, got...), append([]int{}, want...))
}

func forRounds(t *testing.T, check func(c *sim.Comm, r round)) {
	property(t, rounds, func(world *sim.Comm, r round) {
		c := world.Split(min(world.Rank()/r.Size, 1), -world.Rank())
		if world.Rank() < r.Size {
			check(c, r)
		}
		c.Free()
	})
}

func TestDataMovesAsTheModelSays(t *testing.T) {
	forRounds(t, func(c *sim.Comm, r round) {
		me, total := c.Rank(), r.Size*r.Count
		own := func(all []int) []int { return all[me*r.Count:][:r.Count] }
		fromAll := r.joined(func(peer int) []int { return r.block(peer, 0) })
		r.run(c.Barrier, c.Ibarrier)

		data := r.block(me, 0)
		r.run(func() { sim.Bcast(c, data, r.Root) }, func() *sim.Request { return sim.Ibcast(c, data, r.Root) })
		expectInts("bcast", data, r.block(r.Root, 0))

		recv := make([]int, total)
		send := r.within(own(recv), r.block(me, 0))
		r.run(func() { sim.Gather(c, send, recv, r.Root) }, func() *sim.Request { return sim.Igather(c, send, recv, r.Root) })
		if me == r.Root {
			expectInts("gather", recv, fromAll)
		}

		recv = make([]int, total)
		send = r.within(own(recv), r.block(me, 0))
		r.run(func() { sim.Allgather(c, send, recv) }, func() *sim.Request { return sim.Iallgather(c, send, recv) })
		expectInts("allgather", recv, fromAll)

		toAll := r.joined(func(peer int) []int { return r.block(me, peer) })
		send, recv = slices.Clone(toAll), make([]int, r.Count)
		if r.InPlace {
			recv = own(send)
		}
		r.run(func() { sim.Scatter(c, send, recv, r.Root) }, func() *sim.Request { return sim.Iscatter(c, send, recv, r.Root) })
		expectInts("scatter", recv, r.block(r.Root, me))

		recv = make([]int, total)
		send = r.within(recv, toAll)
		r.run(func() { sim.Alltoall(c, send, recv) }, func() *sim.Request { return sim.Ialltoall(c, send, recv) })
		expectInts("alltoall", recv, r.joined(func(peer int) []int { return r.block(peer, me) }))
	})
}

func TestUnevenDataMovesAsTheModelSays(t *testing.T) {
	forRounds(t, func(c *sim.Comm, r round) {
		me := c.Rank()
		fromAll := r.each(func(peer int) []int { return r.uneven(peer, 0) })
		recv := blanks(fromAll)
		sim.Gatherv(c, r.within(recv[me], fromAll[me]), recv, r.Root)
		if me == r.Root {
			expect("gatherv", recv, fromAll)
		}

		recv = blanks(fromAll)
		sim.Allgatherv(c, r.within(recv[me], fromAll[me]), recv)
		expect("allgatherv", recv, fromAll)

		toAll, toMe := r.each(func(peer int) []int { return r.uneven(me, peer) }), r.each(func(peer int) []int { return r.uneven(peer, me) })
		recv = blanks(toMe)
		sim.Scatterv(c, toAll, recv[r.Root], r.Root)
		expect("scatterv", recv[r.Root], toMe[r.Root])

		recv = blanks(toMe)
		sim.Alltoallv(c, toAll, recv)
		expect("alltoallv", recv, toMe)
	})
}

// compose takes the halves of an int as the map x -> ax + b. It is associative, but does not commute.
func compose(f, g int) int {
	const mask = 1<<8 - 1
	return (f>>8*(g>>8))&mask<<8 | (f&mask*(g>>8)+g)&mask
}

func TestReductionsFollowTheModel(t *testing.T) {
	operations := []struct {
		op    sim.Op
		model func(a, b int) int
	}{
		{sim.OpFunc(compose), compose},
		{sim.Sum, func(a, b int) int { return a + b }},
		{sim.Prod, func(a, b int) int { return a * b }},
		{sim.Min, func(a, b int) int { return min(a, b) }},
		{sim.Max, func(a, b int) int { return max(a, b) }},
		{sim.BitAnd, func(a, b int) int { return a & b }},
		{sim.BitOr, func(a, b int) int { return a | b }},
		{sim.BitXor, func(a, b int) int { return a ^ b }},
	}
	forRounds(t, func(c *sim.Comm, r round) {
		me, o := c.Rank(), operations[r.Salt%len(operations)]
		over := func(ranks, to int) []int {
			result := r.block(0, to)
			for rank := 1; rank < ranks; rank++ {
				for i, value := range r.block(rank, to) {
					result[i] = o.model(result[i], value)
				}
			}
			return result
		}
		recv := make([]int, r.Count)
		send := func() []int { return r.within(recv, r.block(me, 0)) }

		r.run(func() { sim.Reduce(c, send(), recv, o.op, r.Root) }, func() *sim.Request { return sim.Ireduce(c, send(), recv, o.op, r.Root) })
		if me == r.Root {
			expect("reduce", recv, over(r.Size, 0))
		}
		clear(recv)
		r.run(func() { sim.Allreduce(c, send(), recv, o.op) }, func() *sim.Request { return sim.Iallreduce(c, send(), recv, o.op) })
		expect("allreduce", recv, over(r.Size, 0))
		sim.Scan(c, send(), recv, o.op)
		expect("scan", recv, over(me+1, 0))
		sim.Exscan(c, send(), recv, o.op)
		expect("exscan", recv, over(max(me, 1), 0))
		sim.ReduceScatter(c, r.joined(func(peer int) []int { return r.block(me, peer) }), recv, o.op)
		expect("reduce-scatter", recv, over(r.Size, me))
	})
}

func TestReductionsOfOtherTypes(t *testing.T) {
	type point struct{ X, Y float32 }
	inBothModes(t, 3, func(_ *simtest.T, world *sim.Comm) {
		me := world.Rank()
		expect("and", sim.AllreduceValue(world, me > 0, sim.And), false)
		expect("or", sim.AllreduceValue(world, me > 1, sim.Or), true)
		expect("xor", sim.AllreduceValue(world, me > 0, sim.Xor), false)
		expect("complex", sim.AllreduceValue(world, 1i, sim.Prod), -1i)
		expect("struct", sim.AllreduceValue(world, point{1, float32(me) / 2}, sim.Sum), point{3, 1.5})
		expect("array", sim.AllreduceValue(world, [2]int8{int8(me), int8(-me)}, sim.Min), [2]int8{0, -2})
	})
}

func TestNeighborsOnAGrid(t *testing.T) {
	inBothModes(t, 4, func(t *simtest.T, world *sim.Comm) {
		line, _ := topology.NewCart([]int{3}, []bool{false})
		expect("left out", world.WithTopology(line) == nil, world.Rank() == 3)
		shape, _ := topology.NewCart([]int{2, 2}, []bool{backend.Simulated, false}) // Open MPI swaps the sides of a ring of two
		grid := world.WithTopology(shape)
		expect("the world's kind", topology.KindOf(world.Topology()), topology.KindNone)
		expect("a duplicate's kind", grid.Dup().Topology().Kind(), topology.KindCart)
		me, got := grid.Rank(), []int{-1, -1, -1, -1}
		sim.IneighborAlltoall(grid, sequence(10*me, 4), got).Wait()
		neighbors, _ := shape.Neighbors(me)
		for side, neighbor := range neighbors {
			if want := max(10*neighbor+(side^1), -1); got[side] != want {
				t.Errorf("got %d from side %d, want %d", got[side], side, want)
			}
		}
		expect("sum of the row", sim.AllreduceValue(grid.Sub(false, true), me, sim.Sum), 1+4*(me/2))
		expect("size of a point", grid.Sub(false, false).Size(), 1)
	})
}

func TestNeighborsInAStar(t *testing.T) {
	inBothModes(t, 3, func(_ *simtest.T, world *sim.Comm) {
		if me := world.Rank(); me > 0 {
			star := world.WithTopology(&topology.DistGraph{Destinations: []int{0}})
			sim.NeighborAlltoallv(star, [][]int{sequence(me, me)}, nil)
			sim.NeighborAlltoall(star, []int{me}, nil)
			sim.NeighborAllgather(star, []int{-me}, nil)
			return
		}
		star := world.WithTopology(&topology.DistGraph{Sources: []int{2, 1}})
		parts, pair := [][]int{{0, 0}, {0}}, []int{0, 0}
		sim.NeighborAlltoallv(star, nil, parts)
		expect("alltoallv", parts, [][]int{{2, 3}, {1}})
		sim.NeighborAlltoall(star, nil, pair)
		expect("alltoall", pair, []int{2, 1})
		sim.NeighborAllgather(star, []int{0}, pair)
		expect("allgather", pair, []int{-2, -1})
	})
}
