package sim

import "github.com/simrun-hpc/simrun/internal/engine/comm"

// Ibarrier starts a [Comm.Barrier]. A nonblocking collective matches only its own kind in other ranks,
// and its slices must be left alone until the request is complete.
func (c *Comm) Ibarrier() *Request {
	defer c.owner().Call("Comm.Ibarrier").Leave()
	return c.start(comm.Collective{Kind: comm.Barrier})
}

// Ibcast starts a [Bcast].
func Ibcast[T any](c *Comm, data []T, root int) *Request {
	defer c.owner().Call("sim.Ibcast").Leave()
	return c.start(exchange(c, comm.Bcast, equal(data), equal(data), root))
}

// Ireduce starts a [Reduce].
func Ireduce[T any](c *Comm, send, recv []T, op Op, root int) *Request {
	defer c.owner().Call("sim.Ireduce").Leave()
	return c.start(reduction(c, comm.Reduce, send, recv, op, root))
}

// Iallreduce starts an [Allreduce].
func Iallreduce[T any](c *Comm, send, recv []T, op Op) *Request {
	defer c.owner().Call("sim.Iallreduce").Leave()
	return c.start(reduction(c, comm.Allreduce, send, recv, op, 0))
}

// Igather starts a [Gather].
func Igather[T any](c *Comm, send, recv []T, root int) *Request {
	defer c.owner().Call("sim.Igather").Leave()
	return c.start(exchange(c, comm.Gather, equal(send), equal(recv), root))
}

// Iallgather starts an [Allgather].
func Iallgather[T any](c *Comm, send, recv []T) *Request {
	defer c.owner().Call("sim.Iallgather").Leave()
	return c.start(exchange(c, comm.Allgather, equal(send), equal(recv), 0))
}

// Iscatter starts a [Scatter].
func Iscatter[T any](c *Comm, send, recv []T, root int) *Request {
	defer c.owner().Call("sim.Iscatter").Leave()
	return c.start(exchange(c, comm.Scatter, equal(send), equal(recv), root))
}

// Ialltoall starts an [Alltoall].
func Ialltoall[T any](c *Comm, send, recv []T) *Request {
	defer c.owner().Call("sim.Ialltoall").Leave()
	return c.start(exchange(c, comm.Alltoall, equal(send), equal(recv), 0))
}

// IneighborAlltoall starts a [NeighborAlltoall].
func IneighborAlltoall[T any](c *Comm, send, recv []T) *Request {
	defer c.owner().Call("sim.IneighborAlltoall").Leave()
	return c.start(exchange(c, comm.NeighborAlltoall, equal(send), equal(recv), 0))
}
