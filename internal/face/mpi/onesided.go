package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func (st *State) target(peer, displacement, count int, h handle) rma.Target {
	t := st.committed(h)
	if !t.Fits(checkCount(count, "target_count")) {
		refuseTooMany(count, t)
	}
	return rma.Target{Rank: peer, Displacement: displacement, Count: count, Type: t}
}

func mpiPut(c *call, origin datatype.Buffer, to rma.Target, w *window) error {
	return c.cache.rememberTarget(w, to, w.Put(origin, to))
}

func mpiGet(c *call, result datatype.Buffer, from rma.Target, w *window) error {
	return c.cache.rememberTarget(w, from, w.Get(result, from))
}

func mpiAccumulate(c *call, origin datatype.Buffer, to rma.Target, o *operator, w *window) error {
	return c.cache.rememberTarget(w, to, w.Accumulate(origin, to, c.operationOn(o, abi.MPI_BYTE)))
}

// operand is the origin of a call that fetches, which MPI_NO_OP ignores.
func (st *State) operand(origin userBuffer, op *reduce.Op) datatype.Buffer {
	if op == reduce.NoOp {
		return datatype.Buffer{}
	}
	return st.checkedBuffer(origin)
}

func mpiGetAccumulate(c *call, origin userBuffer, result datatype.Buffer, to rma.Target, o *operator, w *window) error {
	op := c.operationOn(o, abi.MPI_BYTE) // the engine refuses a user's operation, which alone needs the datatype
	return w.GetAccumulate(c.sized(c.operand(origin, op), to.Rank), result, to, op)
}

func mpiFetchAndOp(c *call, origin, result address, t handle, peer, displacement int, o *operator, w *window) error {
	op := c.operationOn(o, t)
	given, fetched, to := c.operand(userBuffer{origin, 1, t}, op), c.buffer(result, 1, t), c.target(peer, displacement, 1, t)
	return c.cache.rememberTarget(w, to, w.FetchAndOp(c.sized(given, peer), c.sized(fetched, peer), to, op))
}

func mpiCompareAndSwap(c *call, origin, compare, result address, t handle, peer, displacement int, w *window) error {
	given, expected, fetched, to := c.buffer(origin, 1, t), c.buffer(compare, 1, t), c.buffer(result, 1, t), c.target(peer, displacement, 1, t)
	return c.cache.rememberTarget(w, to, w.CompareAndSwap(given, expected, fetched, to))
}

func mpiRput(c *call, origin datatype.Buffer, to rma.Target, w *window) (*request, error) {
	check(w.Put(origin, to))
	return c.started(w.Request(to.Rank))
}

func mpiRget(c *call, result datatype.Buffer, from rma.Target, w *window) (*request, error) {
	check(w.Get(result, from))
	return c.started(w.Request(from.Rank))
}

func mpiRaccumulate(c *call, origin datatype.Buffer, to rma.Target, o *operator, w *window) (*request, error) {
	check(mpiAccumulate(c, origin, to, o, w))
	return c.started(w.Request(to.Rank))
}

func mpiRgetAccumulate(c *call, origin userBuffer, result datatype.Buffer, to rma.Target, o *operator, w *window) (*request, error) {
	check(mpiGetAccumulate(c, origin, result, to, o, w))
	return c.started(w.Request(to.Rank))
}

func mpiWinFence(c *call, assert int, w *window) error {
	c.checkNotFreed(w)
	return c.cache.rememberFence(w, w.Fence(rma.Assert(assert)))
}

func mpiWinPost(c *call, origins *group, assert int, w *window) error {
	c.checkNotFreed(w)
	return w.Post(origins.Group, rma.Assert(assert))
}

func mpiWinStart(_ *call, targets *group, assert int, w *window) error {
	return w.Start(targets.Group, rma.Assert(assert))
}

func mpiWinComplete(_ *call, w *window) error { return w.Complete() }

func mpiWinWait(_ *call, w *window) error { return w.Wait() }

func mpiWinTest(_ *call, w *window) (bool, error) { return w.Test() }

func mpiWinLock(_ *call, lockType, peer, assert int, w *window) error {
	if lockType != abi.MPI_LOCK_EXCLUSIVE && lockType != abi.MPI_LOCK_SHARED {
		return fault.New(fault.LockType, "%d is not a lock type", lockType)
	}
	return w.Lock(peer, lockType == abi.MPI_LOCK_EXCLUSIVE, rma.Assert(assert))
}

func mpiWinUnlock(_ *call, peer int, w *window) error { return w.Unlock(peer) }

func mpiWinLockAll(_ *call, assert int, w *window) error { return w.LockAll(rma.Assert(assert)) }

func mpiWinUnlockAll(_ *call, w *window) error { return w.UnlockAll() }

func mpiWinFlush(_ *call, peer int, w *window) error { return w.Flush(peer, false) }

func mpiWinFlushLocal(_ *call, peer int, w *window) error { return w.Flush(peer, true) }

func mpiWinFlushAll(_ *call, w *window) error { return w.FlushAll(false) }

func mpiWinFlushLocalAll(_ *call, w *window) error { return w.FlushAll(true) }

func mpiWinSync(_ *call, w *window) error {
	w.Sync()
	return nil
}
