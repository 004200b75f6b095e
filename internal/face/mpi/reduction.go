package mpi

import "github.com/simrun-hpc/simrun/internal/engine/comm"

func reduction(cm *communicator, kind comm.Kind, root int, send, recv userBuffer, function handle) (operation, error) {
	if kind == comm.Exscan && cm.Rank() == 0 && !send.inPlace() && send.address != recv.address {
		recv.count = 0 // its buffer is not significant
	}
	op, err := exchange(cm, kind, root, send, recv)
	if err == nil && root != comm.ProcNull {
		op.Op = operators.get(function).on(send.datatype)
	}
	return op, err
}

func mpiReduce(_ *call, send address, recv userBuffer, function handle, root int, cm *communicator) (operation, error) {
	return reduction(cm, comm.Reduce, root, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiAllreduce(_ *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	cache.rememberCollective(cm)
	return reduction(cm, comm.Allreduce, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiScan(_ *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return reduction(cm, comm.Scan, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiExscan(_ *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return reduction(cm, comm.Exscan, 0, userBuffer{send, recv.count, recv.datatype}, recv, function)
}

func mpiReduceScatterBlock(_ *call, send address, recv userBuffer, function handle, cm *communicator) (operation, error) {
	return reduction(cm, comm.ReduceScatterBlock, 0, userBuffer{send, recv.count * cm.Size(), recv.datatype}, recv, function)
}

func mpiReduceScatter(_ *call, send, recv address, shares ints, t, function handle, cm *communicator) (operation, error) {
	counts, total := shares.read(cm.Size()), 0
	for _, count := range counts {
		total += checkCount(count, "a count")
	}
	op, err := reduction(cm, comm.ReduceScatter, 0, userBuffer{send, total, t}, userBuffer{recv, counts[cm.Rank()], t}, function)
	op.Counts = counts
	return op, err
}
