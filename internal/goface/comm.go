package goface

import (
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A Comm is a communicator.
type Comm struct {
	rank   *Rank
	engine *backend.Comm
	// Kept here, so that they can be read without a call.
	number, size int
	freed        bool
}

// Wrap gives nil for nil.
func (r *Rank) Wrap(engine *backend.Comm) *Comm {
	if engine == nil {
		return nil
	}
	return &Comm{rank: r, engine: engine, number: engine.Rank(), size: engine.Size()}
}

// Self is the communicator of this rank alone.
func (r *Rank) Self() *Comm {
	if r.self == nil {
		r.self = r.Wrap(r.Endpoint.Self())
	}
	return r.self
}

// Parent is the communicator to the ranks that spawned this one, or nil.
func (r *Rank) Parent() *Comm {
	if r.parent == nil || r.parent.freed {
		r.parent = r.Wrap(r.Endpoint.Parent())
	}
	return r.parent
}

// Rank is the holder of the communicator.
func (c *Comm) Rank() *Rank { return c.rank }

// Position is the holder's number and the size of its group.
func (c *Comm) Position() (rank, size int) { return c.number, c.size }

// Engine is the communicator itself. It ends the job if that was freed.
func (c *Comm) Engine() *backend.Comm {
	if c.freed {
		c.rank.Fail(fault.New(fault.Comm, "the communicator was freed"))
	}
	return c.engine
}

// Readable reports whether Engine may be read outside a call.
func (c *Comm) Readable() bool { return c.rank.Unwatched() && !c.freed }

// Retire is Engine for the call that frees the communicator.
func (c *Comm) Retire() *backend.Comm {
	engine := c.Engine()
	if engine == c.rank.Endpoint.World() || c == c.rank.self {
		c.rank.Fail(fault.New(fault.Comm, "%s cannot be freed", engine))
	}
	c.freed = true
	return engine
}
