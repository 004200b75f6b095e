package sim

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/goface"
)

// Barrier returns once every rank has called it.
func (c *Comm) Barrier() {
	defer c.owner().Call("Comm.Barrier").Leave()
	c.do(comm.Collective{Kind: comm.Barrier})
}

// Bcast copies the root's data into every other rank's, which must be as long.
func Bcast[T any](c *Comm, data []T, root int) {
	defer c.owner().Call("sim.Bcast").Leave()
	c.do(exchange(c, comm.Bcast, equal(data), equal(data), root))
}

// Reduce combines all ranks' send, element by element and in rank order, into the root's recv.
// Other ranks' recv is ignored. In every reduction but [ReduceScatter], send and recv may be the same slice.
func Reduce[T any](c *Comm, send, recv []T, op Op, root int) {
	defer c.owner().Call("sim.Reduce").Leave()
	c.do(reduction(c, comm.Reduce, send, recv, op, root))
}

// Allreduce is a [Reduce] whose result every rank receives.
func Allreduce[T any](c *Comm, send, recv []T, op Op) {
	defer c.owner().Call("sim.Allreduce").Leave()
	if !quickAllreduce(c, send, recv, op) {
		c.do(reduction(c, comm.Allreduce, send, recv, op, 0))
	}
}

// AllreduceValue is [Allreduce] of one element.
func AllreduceValue[T any](c *Comm, value T, op Op) T {
	defer c.owner().Call("sim.AllreduceValue").Leave()
	pair, room := goface.Borrow[T](c.owner(), 2)
	defer c.owner().Return(room)
	pair[0] = value
	if !quickAllreduce(c, pair[:1], pair[1:], op) {
		c.do(reduction(c, comm.Allreduce, pair[:1], pair[1:], op, 0))
	}
	return pair[1]
}

// Scan gives each rank the reduction over the ranks up to and including itself.
func Scan[T any](c *Comm, send, recv []T, op Op) {
	defer c.owner().Call("sim.Scan").Leave()
	c.do(reduction(c, comm.Scan, send, recv, op, 0))
}

// Exscan gives each rank the reduction over the ranks before it. It leaves the recv of rank 0 as it is.
func Exscan[T any](c *Comm, send, recv []T, op Op) {
	defer c.owner().Call("sim.Exscan").Leave()
	c.do(reduction(c, comm.Exscan, send, recv, op, 0))
}

// ReduceScatter reduces send, which has Size() times as many elements as recv, and gives block i of the result to rank i.
func ReduceScatter[T any](c *Comm, send, recv []T, op Op) {
	defer c.owner().Call("sim.ReduceScatter").Leave()
	c.do(reduction(c, comm.ReduceScatterBlock, send, recv, op, 0))
}

// Gather puts each rank's send in the root's recv, in rank order. Other ranks' recv is ignored.
// In every gather, send may be the rank's own block of recv.
func Gather[T any](c *Comm, send, recv []T, root int) {
	defer c.owner().Call("sim.Gather").Leave()
	c.do(exchange(c, comm.Gather, equal(send), equal(recv), root))
}

// Gatherv is a [Gather] of varying lengths: recv[i] must be as long as the send of rank i.
func Gatherv[T any](c *Comm, send []T, recv [][]T, root int) {
	defer c.owner().Call("sim.Gatherv").Leave()
	c.do(exchange(c, comm.Gatherv, equal(send), varying(recv), root))
}

// Allgather is a [Gather] whose result every rank receives.
func Allgather[T any](c *Comm, send, recv []T) {
	defer c.owner().Call("sim.Allgather").Leave()
	c.do(exchange(c, comm.Allgather, equal(send), equal(recv), 0))
}

// Allgatherv is a [Gatherv] whose result every rank receives.
func Allgatherv[T any](c *Comm, send []T, recv [][]T) {
	defer c.owner().Call("sim.Allgatherv").Leave()
	c.do(exchange(c, comm.Allgatherv, equal(send), varying(recv), 0))
}

// Scatter cuts the root's send into equal blocks, and puts block i in the recv of rank i. Other ranks'
// send is ignored. The root's recv may be its own block of send.
func Scatter[T any](c *Comm, send, recv []T, root int) {
	defer c.owner().Call("sim.Scatter").Leave()
	c.do(exchange(c, comm.Scatter, equal(send), equal(recv), root))
}

// Scatterv is a [Scatter] of varying lengths: send[i] must be as long as the recv of rank i.
func Scatterv[T any](c *Comm, send [][]T, recv []T, root int) {
	defer c.owner().Call("sim.Scatterv").Leave()
	c.do(exchange(c, comm.Scatterv, varying(send), equal(recv), root))
}

// Alltoall puts block j of the send of rank i in block i of the recv of rank j. send and recv may be the same slice.
func Alltoall[T any](c *Comm, send, recv []T) {
	defer c.owner().Call("sim.Alltoall").Leave()
	c.do(exchange(c, comm.Alltoall, equal(send), equal(recv), 0))
}

// Alltoallv is an [Alltoall] of varying lengths.
func Alltoallv[T any](c *Comm, send, recv [][]T) {
	defer c.owner().Call("sim.Alltoallv").Leave()
	c.do(exchange(c, comm.Alltoallv, varying(send), varying(recv), 0))
}

// NeighborAllgather is an [Allgather] among neighbours in the communicator's topology: recv has a
// block for each source. The block of a neighbour past the edge of a grid stays as it is.
func NeighborAllgather[T any](c *Comm, send, recv []T) {
	defer c.owner().Call("sim.NeighborAllgather").Leave()
	c.do(exchange(c, comm.NeighborAllgather, equal(send), equal(recv), 0))
}

// NeighborAlltoall is an [Alltoall] among neighbours: send has a block for each destination, and recv one for each source.
func NeighborAlltoall[T any](c *Comm, send, recv []T) {
	defer c.owner().Call("sim.NeighborAlltoall").Leave()
	c.do(exchange(c, comm.NeighborAlltoall, equal(send), equal(recv), 0))
}

// NeighborAlltoallv is a [NeighborAlltoall] of varying lengths.
func NeighborAlltoallv[T any](c *Comm, send, recv [][]T) {
	defer c.owner().Call("sim.NeighborAlltoallv").Leave()
	c.do(exchange(c, comm.NeighborAlltoallv, varying(send), varying(recv), 0))
}
