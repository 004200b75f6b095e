package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An operation is a collective whose arguments are read, ready to be run in any of its three forms.
type operation struct {
	on *communicator
	comm.Collective
}

func (c *call) await(op operation) error { return op.on.Do(c.unaliased(&op)) }

func (c *call) begin(op operation, out *handle) error {
	q, err := op.on.Start(c.unaliased(&op))
	return c.deliver(q, err, out)
}

func (c *call) persist(op operation, out *handle) error {
	q, err := op.on.Init(c.unaliased(&op))
	return c.deliver(q, err, out)
}

// unaliased refuses a buffer that stands where MPI_IN_PLACE should, as MPICH does, if the program handles
// errors. Otherwise the engine warns of it and goes on.
func (c *call) unaliased(op *operation) comm.Collective {
	if c.SeesErrorsOfMPICH() && op.on.Aliased(&op.Collective) {
		refuse(fault.Buffer, "the send and receive buffers are the same; pass MPI_IN_PLACE instead")
	}
	return op.Collective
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
	blocks(st *State, peers int) comm.Blocks
}

func (b userBuffer) blocks(st *State, _ int) comm.Blocks {
	return comm.Blocks{First: st.checkedBuffer(b)}
}

// varying is a side of a "v" collective.
type varying struct {
	base                  address
	counts, displacements ints
	datatype              handle
}

func (v varying) inPlace() bool { return v.base == abi.MPI_IN_PLACE }

func (v varying) blocks(st *State, peers int) comm.Blocks {
	st.announceCounts(v.counts, v.displacements, peers)
	t := st.committed(v.datatype)
	list := make([]datatype.Buffer, peers)
	for i := range list {
		list[i] = blockAt(v.base, v.displacements.element(i).get()*t.Extent(), v.counts.element(i).get(), t)
	}
	return comm.Blocks{List: list}
}

// mixed is a side of a "w" collective.
type mixed struct {
	base                  address
	counts, displacements ints
	datatypes             address
}

func (m mixed) inPlace() bool { return m.base == abi.MPI_IN_PLACE }

func (m mixed) blocks(st *State, peers int) comm.Blocks {
	st.announceCounts(m.counts, ints{}, peers) // an empty block's displacement is not read
	list := make([]datatype.Buffer, peers)
	for i, t := range array[handle](m.datatypes, "types", peers) {
		if count := m.counts.element(i).get(); count != 0 { // an empty block may have any type, as in MPICH
			list[i] = blockAt(m.base, m.displacements.element(i).get(), count, st.committed(t))
		}
	}
	return comm.Blocks{List: list}
}

func blockAt(base address, offset, count int, t *datatype.Type) datatype.Buffer {
	if checkCount(count, "a count") == 0 || base != abi.MPI_IN_PLACE {
		base += address(offset)
	}
	return bufferOf(base, count, t)
}

// exchange reads the arguments of a collective that moves blocks.
func exchange[S, R side](st *State, cm *communicator, kind comm.Kind, root int, send S, recv R) (operation, error) {
	op := operation{cm, comm.Collective{Kind: kind, Root: root}}
	role, err := cm.Role(kind, root)
	if err != nil {
		return op, err
	}
	scatters := kind == comm.Scatter || kind == comm.Scatterv
	if role.Sends != comm.NoPart {
		if op.InPlace = !scatters && send.inPlace(); !op.InPlace {
			op.Send = send.blocks(st, role.Sends)
		}
	}
	if role.Receives != comm.NoPart {
		if scatters && recv.inPlace() {
			op.InPlace = true
		} else {
			op.Recv = recv.blocks(st, role.Receives)
		}
	}
	if st.rank.On.Passed.Heard() && !lacksNeighbor(cm, kind) {
		st.announceBlocks(op.Send, role.Sends, send.start())
		st.announceBlocks(op.Recv, role.Receives, recv.start())
	}
	return op, nil
}

func mpiBarrier(c *call, cm *communicator) (operation, error) {
	c.cache.rememberCollective(cm)
	return operation{cm, comm.Collective{Kind: comm.Barrier}}, nil
}

func mpiBcast(c *call, b userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Bcast, root, b, b)
}

func mpiGather(c *call, send, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Gather, root, send, recv)
}

func mpiGatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, root int, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Gatherv, root, send, varying{recv, counts, displs, t})
}

func mpiScatter(c *call, send, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Scatter, root, send, recv)
}

func mpiScatterv(c *call, send address, counts, displs ints, t handle, recv userBuffer, root int, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Scatterv, root, varying{send, counts, displs, t}, recv)
}

func mpiAllgather(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Allgather, 0, send, recv)
}

func mpiAllgatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Allgatherv, 0, send, varying{recv, counts, displs, t})
}

func mpiAlltoall(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.Alltoall, 0, send, recv)
}

func mpiAlltoallv(c *call, send address, sendCounts, sendDispls ints, sendType handle,
	recv address, recvCounts, recvDispls ints, recvType handle, cm *communicator,
) (operation, error) {
	return exchange(c.State, cm, comm.Alltoallv, 0,
		varying{send, sendCounts, sendDispls, sendType}, varying{recv, recvCounts, recvDispls, recvType})
}

func mpiAlltoallw(c *call, send address, sendCounts, sendDispls ints, sendTypes address,
	recv address, recvCounts, recvDispls ints, recvTypes address, cm *communicator,
) (operation, error) {
	return exchange(c.State, cm, comm.Alltoallw, 0,
		mixed{send, sendCounts, sendDispls, sendTypes}, mixed{recv, recvCounts, recvDispls, recvTypes})
}

func mpiNeighborAllgather(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.NeighborAllgather, 0, send, recv)
}

func mpiNeighborAllgatherv(c *call, send userBuffer, recv address, counts, displs ints, t handle, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.NeighborAllgatherv, 0, send, varying{recv, counts, displs, t})
}

func mpiNeighborAlltoall(c *call, send, recv userBuffer, cm *communicator) (operation, error) {
	return exchange(c.State, cm, comm.NeighborAlltoall, 0, send, recv)
}

func mpiNeighborAlltoallv(c *call, send address, sendCounts, sendDispls ints, sendType handle,
	recv address, recvCounts, recvDispls ints, recvType handle, cm *communicator,
) (operation, error) {
	return exchange(c.State, cm, comm.NeighborAlltoallv, 0,
		varying{send, sendCounts, sendDispls, sendType}, varying{recv, recvCounts, recvDispls, recvType})
}

func mpiNeighborAlltoallw(c *call, send address, sendCounts, sendDispls ints, sendTypes address,
	recv address, recvCounts, recvDispls ints, recvTypes address, cm *communicator,
) (operation, error) {
	return exchange(c.State, cm, comm.NeighborAlltoallw, 0,
		mixed{send, sendCounts, sendDispls, sendTypes}, mixed{recv, recvCounts, recvDispls, recvTypes})
}
