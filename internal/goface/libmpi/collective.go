//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"math"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
)

var kinds = [...]C.enum_collective{
	comm.Barrier: C.BARRIER, comm.Bcast: C.BCAST, comm.Gather: C.GATHER, comm.Scatter: C.SCATTER,
	comm.Allgather: C.ALLGATHER, comm.Alltoall: C.ALLTOALL, comm.Reduce: C.REDUCE, comm.Allreduce: C.ALLREDUCE,
	comm.Scan: C.SCAN, comm.Exscan: C.EXSCAN, comm.ReduceScatterBlock: C.REDUCE_SCATTER,
	comm.NeighborAllgather: C.NEIGHBOR_ALLGATHER, comm.NeighborAlltoall: C.NEIGHBOR_ALLTOALL,
	comm.Gatherv: C.GATHERV, comm.Scatterv: C.SCATTERV, comm.Allgatherv: C.ALLGATHERV,
	comm.Alltoallv: C.ALLTOALLV, comm.NeighborAlltoallv: C.NEIGHBOR_ALLTOALLV,
}

func (c *Comm) Role(kind comm.Kind, root int) (comm.Role, error) {
	if kind >= comm.NeighborAllgather && c.Topology == nil {
		return comm.Role{}, fault.New(fault.Topology, "%s has no topology", c)
	}
	return kind.Role(root, c.rank, c.peers, c.inter, c.Topology), nil
}

// arguments are those of a collective with equal blocks, as the library takes them.
type arguments struct {
	out, in  C.struct_buffer
	op       C.MPI_Op
	combiner *combiner
}

// nothing is a buffer that no call touches.
var nothing C.char

func (c *Comm) translate(call *comm.Collective, a *arguments) error {
	ep, send, recv := c.ep, call.Send.First, call.Recv.First
	if recv.Type == nil && (call.Kind == comm.Bcast || call.Op != nil) { // these have one count, which is taken from this side
		recv = send
	}
	a.out, a.in = ep.buffer(send), ep.buffer(recv)
	switch {
	case call.Kind >= comm.NeighborAllgather && send.Type == nil: // Open MPI compares the sides, even if one has no neighbours
		a.out = C.struct_buffer{&nothing, a.in.count, a.in._type}
	case call.Kind >= comm.NeighborAllgather && recv.Type == nil:
		a.in = C.struct_buffer{&nothing, a.out.count, a.out._type}
	case call.Op == nil:
	case recv.Type == nil || recv.Type.Size() == 0:
		a.op = C.MPI_BOR
	case send.Type != nil && call.Kind != comm.ReduceScatterBlock && send.Count != recv.Count,
		call.Kind == comm.ReduceScatterBlock && send.Count != recv.Count*c.size:
		return fault.New(fault.Count, "a reduction of %d elements does not fit a result of %d", send.Count, recv.Count)
	case call.Op.IsUser():
		a.combiner = ep.borrowCombiner(call.Op, recv.Type)
		a.op, a.in.count, a.in._type = library.userOp, ep.count(recv.Count), a.combiner.number
	default:
		a.op, a.in.count = basicOps[call.Op.Code()], ep.count(recv.Size()/basicOf(recv.Type).Size())
		return call.Op.CheckReduction(recv.Type)
	}
	return nil
}

func (c *Comm) begin(call *comm.Collective, a *arguments, blocking C.bool) C.struct_started {
	return C.collective(kinds[call.Kind], a.out, a.in, C.bool(call.InPlace), a.op, rankFor(call.Root), c.handle, blocking)
}

func (c *Comm) Do(call comm.Collective) error { return c.Run(&call) }

func (c *Comm) Run(call *comm.Collective) error {
	if kinds[call.Kind] >= C.GATHERV {
		return c.doVarying(call)
	}
	if call.Kind == comm.Exscan && c.rank == 0 { // the library may write there
		s := stage(c.ep, comm.Blocks{List: []datatype.Buffer{call.Recv.First}})
		defer s.unpack([]datatype.Buffer{call.Recv.First})
	}
	var a arguments
	err := c.translate(call, &a)
	if err == nil {
		err = c.ep.block(func() C.int { return c.begin(call, &a, true).code })
	}
	c.ep.returnCombiner(a.combiner)
	return err
}

// QuickAllreduce does one of basic elements with a predefined operation, or else nothing. recv is as long as send.
// Go's share of a call takes several times as long between a library's waits as it does in a loop, so this way is short.
func (c *Comm) QuickAllreduce(send datatype.Buffer, recv unsafe.Pointer, op *reduce.Op) (done bool, err error) {
	if op == nil || c.ep.preemptible || c.inter || !send.Type.Predefined() || send.Count == 0 || send.Count > math.MaxInt32 || op.CheckReduction(send.Type) != nil {
		return false, nil
	}
	return true, errorOf(C.allreduce_basic((*C.char)(send.Base), (*C.char)(recv), C.int(send.Count), basicTypes[send.Type.Code()], basicOps[op.Code()], c.handle))
}

func (c *Comm) Start(call comm.Collective) (*Request, error) {
	var a arguments
	if err := c.translate(&call, &a); err != nil {
		return nil, err
	}
	q := c.ep.newRequest(call.Send.First, call.Recv.First)
	q.combiner = a.combiner
	return q.start(func() C.struct_started { return c.begin(&call, &a, false) })
}

func (c *Comm) doVarying(call *comm.Collective) error {
	out, in := stage(c.ep, call.Send), stage(c.ep, call.Recv)
	defer out.unpack(nil)
	defer in.unpack(call.Recv.List)
	return c.ep.block(func() C.int {
		return C.varying(kinds[call.Kind], out.buffer, &out.layout[0], in.buffer, &in.layout[0], rankFor(call.Root), c.handle)
	})
}

// A staging is a copy of a side's blocks, one after another. Go's slices lie further apart than MPI's displacements reach.
type staging struct {
	buffer C.struct_buffer
	layout []C.int
	bytes  []byte
}

var stagings = sync.Pool{New: func() any { return new(staging) }}

func stage(ep *Endpoint, side comm.Blocks) *staging {
	s, count := stagings.Get().(*staging), len(side.List)
	s.buffer, s.layout, s.bytes = ep.buffer(side.First), append(s.layout[:0], make([]C.int, 2*count+1)...), s.bytes[:0]
	for i, block := range side.List {
		data, _ := block.Contiguous()
		basic := basicOf(block.Type)
		s.layout[i], s.layout[count+i] = ep.count(len(data)/basic.Size()), ep.count(len(s.bytes)/basic.Size())
		s.bytes = append(s.bytes, data...)
		s.buffer = C.struct_buffer{(*C.char)(unsafe.Pointer(unsafe.SliceData(s.bytes))), C.int(count), basicTypes[basic.Code()]}
	}
	return s
}

// unpack copies the blocks back, and gives the staging up.
func (s *staging) unpack(blocks []datatype.Buffer) {
	rest := s.bytes
	for _, block := range blocks {
		data, _ := block.Contiguous()
		rest = rest[copy(data, rest):]
	}
	stagings.Put(s)
}
