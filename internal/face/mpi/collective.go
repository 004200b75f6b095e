package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// An operation is a collective whose arguments are read, ready to be run in any of its three forms. It is the call's scratch.
type operation = *readCollective

type readCollective struct {
	on *communicator
	comm.Collective
	lists []datatype.Buffer
}

func (c *call) await(op operation) error {
	return op.on.Run(&op.Collective)
}

func (c *call) begin(op operation, out *handle) error {
	op.lists = nil
	q, err := op.on.Start(op.Collective)
	return c.deliver(q, err, out)
}

func (c *call) persist(op operation, out *handle) error {
	op.lists = nil
	q, err := op.on.Init(op.Collective)
	return c.deliver(q, err, out)
}

func (c *call) newOperation(cm *communicator, kind comm.Kind, root int) operation {
	op := &c.collective
	op.Collective = comm.Collective{}
	op.on, op.Kind, op.Root, op.lists = cm, kind, root, op.lists[:0]
	return op
}

func (op *readCollective) newList(length int) []datatype.Buffer {
	used := len(op.lists)
	if op.lists == nil || cap(op.lists)-used < length {
		op.lists, used = make([]datatype.Buffer, 0, 2*length), 0
	}
	op.lists = op.lists[:used+length]
	clear(op.lists[used:])
	return op.lists[used:]
}

func (c *call) deliver(q *comm.Request, err error, out *handle) error {
	if err == nil {
		*out = c.requests.handleOf(c.newRequest(q))
	}
	return err
}

// A side is the arguments for what a rank sends or receives. They are read only if its role needs them.
type side interface {
	inPlace() bool
	start() address
	read(c *call, peers int, into *comm.Blocks)
}

func (b userBuffer) read(c *call, _ int, into *comm.Blocks) { into.First = c.checkedBuffer(b) }

// varying is a side of a "v" collective.
type varying struct {
	base                  address
	counts, displacements ints
	datatype              handle
}

func (v varying) inPlace() bool { return v.base == abi.MPI_IN_PLACE }

func (v varying) read(c *call, peers int, into *comm.Blocks) {
	c.announceCounts(v.counts, v.displacements, peers)
	t := c.committed(v.datatype)
	list := c.collective.newList(peers)
	for i := range list {
		list[i] = blockAt(v.base, v.displacements.element(i).get()*t.Extent(), v.counts.element(i).get(), t)
	}
	into.List = list
}

// mixed is a side of a "w" collective.
type mixed struct {
	base                  address
	counts, displacements ints
	datatypes             address
}

func (m mixed) inPlace() bool { return m.base == abi.MPI_IN_PLACE }

func (m mixed) read(c *call, peers int, into *comm.Blocks) {
	c.announceCounts(m.counts, ints{}, peers) // an empty block's displacement is not read
	list := c.collective.newList(peers)
	for i, t := range array[handle](m.datatypes, "types", peers) {
		if count := m.counts.element(i).get(); count != 0 { // an empty block may have any type, as in MPICH
			list[i] = blockAt(m.base, m.displacements.element(i).get(), count, c.committed(t))
		}
	}
	into.List = list
}

func blockAt(base address, offset, count int, t *datatype.Type) datatype.Buffer {
	if checkCount(count, "a count") == 0 || base != abi.MPI_IN_PLACE {
		base += address(offset)
	}
	return bufferOf(base, count, t)
}

// exchange reads the arguments of a collective that moves blocks.
func exchange[S, R side](c *call, cm *communicator, kind comm.Kind, root int, send S, recv R) (operation, error) {
	op := c.newOperation(cm, kind, root)
	role, err := cm.RoleIn(&op.Collective)
	if err != nil {
		return op, err
	}
	scatters := kind == comm.Scatter || kind == comm.Scatterv
	if role.Sends != comm.NoPart {
		if op.InPlace = !scatters && send.inPlace(); !op.InPlace {
			send.read(c, role.Sends, &op.Send)
		}
	}
	if role.Receives != comm.NoPart {
		if scatters && recv.inPlace() {
			op.InPlace = true
		} else {
			recv.read(c, role.Receives, &op.Recv)
		}
	}
	if c.rank.On.Passed.Heard() && !lacksNeighbor(cm, kind) {
		c.announceBlocks(op.Send, role.Sends, send.start())
		c.announceBlocks(op.Recv, role.Receives, recv.start())
	}
	return op, nil
}

func mpiBarrier(c *call, cm *communicator) (operation, error) {
	c.cache.rememberCollective(cm)
	return c.newOperation(cm, comm.Barrier, 0), nil
}

func mpiBcast(c *call, b userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Bcast, root, b, b)
}

func mpiGather(c *call, send, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Gather, root, send, recv)
}

func mpiGatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, root int, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Gatherv, root, send, varying{recv, counts, displs, t})
}

func mpiScatter(c *call, send, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Scatter, root, send, recv)
}

func mpiScatterv(c *call, send address, counts, displs ints, t handle, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Scatterv, root, varying{send, counts, displs, t}, recv)
}

func mpiAllgather(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Allgather, 0, send, recv)
}

func mpiAllgatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Allgatherv, 0, send, varying{recv, counts, displs, t})
}

func mpiAlltoall(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.Alltoall, 0, send, recv)
}

func mpiAlltoallv(c *call, send address, sendCounts, sendDispls ints, sendType handle,
	recv address, recvCounts, recvDispls ints, recvType handle, cm *communicator,
) (operation, error) {
	return exchange(c, cm, comm.Alltoallv, 0,
		varying{send, sendCounts, sendDispls, sendType}, varying{recv, recvCounts, recvDispls, recvType})
}

func mpiAlltoallw(c *call, send address, sendCounts, sendDispls ints, sendTypes address,
	recv address, recvCounts, recvDispls ints, recvTypes address, cm *communicator,
) (operation, error) {
	return exchange(c, cm, comm.Alltoallw, 0,
		mixed{send, sendCounts, sendDispls, sendTypes}, mixed{recv, recvCounts, recvDispls, recvTypes})
}

func mpiNeighborAllgather(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.NeighborAllgather, 0, send, recv)
}

func mpiNeighborAllgatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.NeighborAllgatherv, 0, send, varying{recv, counts, displs, t})
}

func mpiNeighborAlltoall(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c, cm, comm.NeighborAlltoall, 0, send, recv)
}

func mpiNeighborAlltoallv(c *call, send address, sendCounts, sendDispls ints, sendType handle,
	recv address, recvCounts, recvDispls ints, recvType handle, cm *communicator,
) (operation, error) {
	return exchange(c, cm, comm.NeighborAlltoallv, 0,
		varying{send, sendCounts, sendDispls, sendType}, varying{recv, recvCounts, recvDispls, recvType})
}

func mpiNeighborAlltoallw(c *call, send address, sendCounts, sendDispls ints, sendTypes address,
	recv address, recvCounts, recvDispls ints, recvTypes address, cm *communicator,
) (operation, error) {
	return exchange(c, cm, comm.NeighborAlltoallw, 0,
		mixed{send, sendCounts, sendDispls, sendTypes}, mixed{recv, recvCounts, recvDispls, recvTypes})
}
