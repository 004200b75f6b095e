package mpi

import (
	"math"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func partitionedBuffer(base address, partitions, count int, t *datatype.Type) datatype.Buffer {
	checkLength(partitions, "partitions")
	if checkCount(count, "count") > 0 && partitions > math.MaxInt/count {
		refuse(fault.Count, "%d partitions of %d items are more than memory can hold", partitions, count)
	}
	return bufferOf(base, partitions*count, t)
}

func mpiPsendInit(c *call, base address, partitions, count int, t *datatype.Type, dest, tag int, cm *communicator, _ *info.Info) (*request, error) {
	return c.started(cm.PsendInit(c.sized(partitionedBuffer(base, partitions, count, t), dest), partitions, dest, tag))
}

func mpiPrecvInit(c *call, base address, partitions, count int, t *datatype.Type, source, tag int, cm *communicator, _ *info.Info) (*request, error) {
	return c.started(cm.PrecvInit(c.sized(partitionedBuffer(base, partitions, count, t), source), partitions, source, tag))
}

func mpiPready(c *call, partition int, q *request) error { return c.on(q).MarkReady(partition) }

func mpiPreadyRange(c *call, low, high int, q *request) error {
	for partition := low; partition <= high; partition++ {
		check(c.on(q).MarkReady(partition))
	}
	return nil
}

func mpiPreadyList(c *call, _ int, partitions []int, q *request) error {
	for _, partition := range partitions {
		check(c.on(q).MarkReady(partition))
	}
	return nil
}

func mpiParrived(c *call, h handle, partition int) (bool, error) {
	if h == abi.MPI_REQUEST_NULL {
		return true, nil
	}
	return c.on(c.requests.get(h)).Arrived(partition)
}
