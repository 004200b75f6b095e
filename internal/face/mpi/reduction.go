package mpi

import "github.com/simrun-hpc/simrun/internal/engine/comm"

func (c *call) reduction(cm *communicator, kind comm.Kind, root int, send, recv userBuffer, function handle) (operation, error) {
	if kind == comm.Exscan && cm.Rank() == 0 && !send.inPlace() && send.address != recv.address {
		recv.count = 0 // its buffer is not significant
	}
	op, err := exchange(c, cm, kind, root, send, recv)
	if err == nil && root != comm.ProcNull {
		op.Op = c.operationOn(c.operators.get(function), send.datatype)
	}
	return op, err
}

func mpiReduce(c *call, send address, recv userBuffer, function handle, root int, cm *communicator) (operation, error) {
	return c.reduction(cm, comm.Reduce, root, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiAllreduce(c *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	c.cache.rememberCollective(cm)
	return c.reduction(cm, comm.Allreduce, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiScan(c *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return c.reduction(cm, comm.Scan, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiExscan(c *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return c.reduction(cm, comm.Exscan, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiReduceScatterBlock(c *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return c.reduction(cm, comm.ReduceScatterBlock, 0, userBuffer{send, recv.count * cm.Size(), recv.datatype}, recv, function)
}

func mpiReduceScatter(c *call, send, recv address, shares ints, t, function handle, cm *communicator) (operation, error) {
	c.announceCounts(shares, ints{}, cm.Size())
	counts, total := shares.read(cm.Size()), 0
	for _, count := range counts {
		total += checkCount(count, "a count")
	}
	op, err := c.reduction(cm, comm.ReduceScatter, 0, userBuffer{send, total, t}, userBuffer{recv, counts[cm.Rank()], t}, function)
	op.Counts = counts
	return op, err
}
