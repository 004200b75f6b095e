package sim

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/topology"
)

// Values with a special meaning, as in MPI.
const (
	AnySource = comm.AnySource // receive from any rank
	AnyTag    = comm.AnyTag    // receive with any tag
	NoRank    = comm.ProcNull  // a message to or from it completes at once, and moves nothing
	Root      = comm.Root      // the root of a collective on an intercommunicator passes it
	Undefined = comm.Undefined // no colour, rank or index
)

// A Comm is one rank's handle on a communicator: a numbered set of ranks whose messages and
// collectives are apart from all others. Every method that makes a Comm is collective, unless it says otherwise.
type Comm goface.Comm

func (c *Comm) owner() *goface.Rank   { return (*goface.Comm)(c).Rank() }
func (c *Comm) engine() *backend.Comm { return (*goface.Comm)(c).Engine() }

// made wraps the result of a constructor.
func (c *Comm) made(engine *backend.Comm, err error) *Comm {
	c.owner().Check(err)
	return (*Comm)(c.owner().Wrap(engine))
}

// Rank returns the caller's number, from 0 to Size()-1.
func (c *Comm) Rank() int {
	rank, _ := (*goface.Comm)(c).Position()
	return rank
}

// Size returns the number of ranks; in an intercommunicator, of those in the caller's own group.
func (c *Comm) Size() int {
	_, size := (*goface.Comm)(c).Position()
	return size
}

// Node returns the number of the caller's node, which the simulator only pretends.
func (c *Comm) Node() int {
	r := c.owner()
	defer r.Call("Comm.Node").Leave()
	return r.Job.Node(r.ID)
}

// Self returns the communicator of the caller alone. It is not collective.
func (c *Comm) Self() *Comm {
	defer c.owner().Call("Comm.Self").Leave()
	return (*Comm)(c.owner().Self())
}

// SetName gives the communicator the name that reports will call it by.
func (c *Comm) SetName(name string) {
	defer c.owner().Call("Comm.SetName").Leave()
	c.engine().Name = name
}

// Dup makes a communicator with the same ranks and topology.
func (c *Comm) Dup() *Comm {
	defer c.owner().Call("Comm.Dup").Leave()
	return c.made(c.engine().Dup(), nil)
}

// Split makes a communicator for each color, whose ranks are in the order of their keys, and then of
// their ranks in c. A rank whose color is [Undefined] gets nil.
func (c *Comm) Split(color, key int) *Comm {
	defer c.owner().Call("Comm.Split").Leave()
	return c.made(c.engine().Split(color, key))
}

// SplitShared makes a communicator for the ranks of each node, which can share memory.
func (c *Comm) SplitShared() *Comm {
	defer c.owner().Call("Comm.SplitShared").Leave()
	return c.made(c.engine().SplitShared(true, 0), nil)
}

// Free gives the communicator up. What is in flight on it still completes. The end of the job frees all.
func (c *Comm) Free() {
	defer c.owner().Call("Comm.Free").Leave()
	(*goface.Comm)(c).Retire().Free()
}

// WithTopology makes a communicator that has the given shape, in which ranks keep their numbers.
// Ranks beyond the size of a grid or graph get nil.
func (c *Comm) WithTopology(shape topology.Topology) *Comm {
	r := c.owner()
	defer r.Call("Comm.WithTopology").Leave()
	switch shape := shape.(type) {
	case comm.Shape:
		return c.made(c.engine().WithShape(shape))
	case *topology.DistGraph:
		if err := shape.Check(c.Size()); err != nil {
			r.Fail(fault.New(fault.Topology, "%v", err))
		}
		return c.made(c.engine().WithNeighbors(shape))
	default:
		return c.made(nil, fault.New(fault.Topology, "the topology is %T, not one from package topology", shape))
	}
}

// Sub splits a grid into parts that keep only some of its dimensions, and returns the caller's part.
func (c *Comm) Sub(keep ...bool) *Comm {
	r := c.owner()
	defer r.Call("Comm.Sub").Leave()
	grid, isGrid := c.engine().Topology.(*topology.Cart)
	if !isGrid {
		r.Fail(fault.New(fault.Topology, "%s is not a Cartesian grid", c.engine()))
	}
	part, color, err := grid.Sub(keep, c.Rank())
	if err != nil {
		r.Fail(fault.New(fault.Dims, "%v", err))
	}
	return c.made(c.engine().SplitCart(part, color))
}

// Topology returns the communicator's shape, or nil if it has none.
func (c *Comm) Topology() topology.Topology {
	if (*goface.Comm)(c).Readable() {
		return c.engine().Topology
	}
	defer c.owner().QuickCall("Comm.Topology").Leave()
	return c.engine().Topology
}

// Go runs f in a further goroutine of the caller's rank, and returns a function that waits for it.
// From then on, the rank's goroutines may all make calls at once. The rank ends when they all have.
//
// A rank counts as blocked only while all these goroutines wait in calls, wait included. A hang on
// a channel or a mutex is found only once the whole process is still, with no timer pending.
func (c *Comm) Go(f func()) (wait func()) {
	defer c.owner().Call("Comm.Go").Leave()
	return c.owner().Go(f)
}

// Abort ends the whole job, whose exit status is the low byte of code, or 1 if that is 0. It does not return.
func (c *Comm) Abort(code int) {
	defer c.owner().Call("Comm.Abort").Leave()
	c.owner().Abort(code)
}
