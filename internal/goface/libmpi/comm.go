//go:build mpi

package libmpi

/*
#include "calls.h"

// MPI_UNWEIGHTED may be a small number, which Go must not take for a pointer.
static int create_graph(MPI_Comm comm, bool weighted, int in, int *sources, int *in_weights, int out, int *destinations, int *out_weights, MPI_Comm *made) {
    int *volatile none = MPI_UNWEIGHTED;
    return MPI_Dist_graph_create_adjacent(comm, in, sources, weighted ? in_weights : none, out, destinations, weighted ? out_weights : none, MPI_INFO_NULL, 0, made);
}
*/
import "C"

import (
	"cmp"
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

// A Comm is a communicator.
type Comm struct {
	Name     string
	Topology topology.Topology

	ep                *Endpoint
	handle            C.MPI_Comm
	rank, size, peers int
	inter             bool
}

// adopt gives nil for the null communicator.
func (ep *Endpoint) adopt(handle C.MPI_Comm) *Comm {
	if handle == C.MPI_COMM_NULL {
		return nil
	}
	var rank, size, peers, inter C.int
	C.MPI_Comm_set_errhandler(handle, C.MPI_ERRORS_RETURN)
	C.MPI_Comm_rank(handle, &rank)
	C.MPI_Comm_size(handle, &size)
	if C.MPI_Comm_test_inter(handle, &inter); inter != 0 {
		C.MPI_Comm_remote_size(handle, &peers)
	}
	c := &Comm{ep: ep, handle: handle, rank: int(rank), size: int(size), peers: int(cmp.Or(peers, size)), inter: inter != 0}
	ep.comms[c] = struct{}{}
	return c
}

// derive makes a communicator of a shape, which may be nil.
func (c *Comm) derive(shape topology.Topology, construct func(*C.MPI_Comm) C.int) (*Comm, error) {
	var handle C.MPI_Comm
	if err := c.ep.block(func() C.int { return construct(&handle) }); err != nil {
		return nil, err
	}
	made := c.ep.adopt(handle)
	if made != nil {
		made.Topology = shape
	}
	return made, nil
}

func (c *Comm) Rank() int      { return c.rank }
func (c *Comm) Size() int      { return c.size }
func (c *Comm) Peers() int     { return c.peers }
func (c *Comm) IsInter() bool  { return c.inter }
func (c *Comm) String() string { return cmp.Or(c.Name, "a communicator") }

// narrow turns a number that an int cannot hold, or that a library might take for a wildcard, into one that it refuses.
func narrow(n int) C.int {
	if n < 0 || n > math.MaxInt32 {
		return math.MinInt32
	}
	return C.int(n)
}

func rankFor(rank int) C.int {
	switch rank {
	case comm.AnySource:
		return C.MPI_ANY_SOURCE
	case comm.ProcNull:
		return C.MPI_PROC_NULL
	case comm.Root:
		return C.MPI_ROOT
	}
	return narrow(rank)
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

// ints is never nil, which libraries refuse even for an empty list.
func ints[T any](list []T, convert func(T) C.int) *C.int {
	converted := make([]C.int, len(list)+1)
	for i, item := range list {
		converted[i] = convert(item)
	}
	return &converted[0]
}

func (c *Comm) Dup() *Comm {
	made, err := c.derive(c.Topology, func(made *C.MPI_Comm) C.int { return C.MPI_Comm_dup(c.handle, made) })
	c.ep.must(err)
	return made
}

func (c *Comm) Split(colour, key int) (*Comm, error) {
	part := C.int(colour)
	switch {
	case colour == comm.Undefined:
		part = C.MPI_UNDEFINED
	case int(narrow(colour)) != colour || int(C.int(key)) != key:
		return nil, fault.New(fault.Arg, "the colour is %d and the key %d, but both must fit 32 bits, and a colour cannot be negative", colour, key)
	}
	return c.derive(nil, func(made *C.MPI_Comm) C.int { return C.MPI_Comm_split(c.handle, part, C.int(key), made) })
}

func (c *Comm) SplitShared(_ bool, key int) *Comm {
	made, err := c.derive(nil, func(made *C.MPI_Comm) C.int {
		return C.MPI_Comm_split_type(c.handle, C.MPI_COMM_TYPE_SHARED, C.int(key), C.MPI_INFO_NULL, made)
	})
	c.ep.must(err)
	return made
}

func (c *Comm) Merge(high bool) (*Comm, error) {
	return c.derive(nil, func(made *C.MPI_Comm) C.int { return C.MPI_Intercomm_merge(c.handle, flag(high), made) })
}

func (c *Comm) CreateInter(leader int, remote func() (*Comm, int, error), tag int) (_ *Comm, err error) {
	peer, remoteLeader := c, 0
	if c.rank == leader {
		if peer, remoteLeader, err = remote(); err != nil {
			return nil, err
		}
	} else {
		tag = 0
	}
	return c.derive(nil, func(made *C.MPI_Comm) C.int {
		return C.MPI_Intercomm_create(c.handle, narrow(leader), peer.handle, narrow(remoteLeader), narrow(tag), made)
	})
}

func (c *Comm) Group() comm.Group {
	group, err := c.ep.groupOf(func(group *C.MPI_Group) C.int { return C.MPI_Comm_group(c.handle, group) })
	c.ep.must(err)
	return group
}

func (c *Comm) RemoteGroup() (comm.Group, error) {
	return c.ep.groupOf(func(group *C.MPI_Group) C.int { return C.MPI_Comm_remote_group(c.handle, group) })
}

func (c *Comm) Create(members comm.Group) (*Comm, error) {
	return c.ofGroup(members, func(group C.MPI_Group, made *C.MPI_Comm) C.int { return C.MPI_Comm_create(c.handle, group, made) })
}

func (c *Comm) CreateGroup(members comm.Group, tag int) (*Comm, error) {
	return c.ofGroup(members, func(group C.MPI_Group, made *C.MPI_Comm) C.int {
		return C.MPI_Comm_create_group(c.handle, group, narrow(tag), made)
	})
}

func (c *Comm) ofGroup(members comm.Group, construct func(C.MPI_Group, *C.MPI_Comm) C.int) (*Comm, error) {
	var handle C.MPI_Comm
	ep := c.ep
	if err := ep.withGroup(ep.known, ep.Rank.ID-job.ID(library.rank), members, func(group C.MPI_Group) C.int { return construct(group, &handle) }); err != nil {
		return nil, err
	}
	return ep.adopt(handle), nil
}

func (c *Comm) WithShape(shape comm.Shape) (*Comm, error) {
	return c.derive(shape, func(made *C.MPI_Comm) C.int {
		switch shape := shape.(type) {
		case *topology.Cart:
			return C.MPI_Cart_create(c.handle, C.int(len(shape.Dims())), ints(shape.Dims(), narrow), ints(shape.Periodic(), flag), 0, made)
		case *topology.Graph:
			return C.MPI_Graph_create(c.handle, C.int(shape.Size()), ints(shape.Index(), narrow), ints(shape.Edges(), narrow), 0, made)
		}
		return C.MPI_ERR_TOPOLOGY
	})
}

func (c *Comm) SplitCart(sub *topology.Cart, colour int) (*Comm, error) {
	part, err := c.Split(colour, 0)
	if err != nil {
		return nil, err
	}
	defer part.Free()
	return part.WithShape(sub)
}

func (c *Comm) WithNeighbors(own *topology.DistGraph) (*Comm, error) {
	return c.derive(own, func(made *C.MPI_Comm) C.int {
		return C.create_graph(c.handle, C.bool(own.Weighted), C.int(len(own.Sources)), ints(own.Sources, narrow), ints(own.SourceWeights, narrow),
			C.int(len(own.Destinations)), ints(own.Destinations, narrow), ints(own.DestinationWeights, narrow), made)
	})
}

func (c *Comm) Free() {
	delete(c.ep.comms, c)
	c.ep.must(c.ep.block(func() C.int { return C.MPI_Comm_free(&c.handle) }))
}
