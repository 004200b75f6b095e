package sim

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// CreateInter joins c's ranks to another group that makes the same call. In the intercommunicator
// that results, the ranks in messages and collectives are those of the other group.
//
// Each group names one of its ranks as its leader. Only the leaders' last three arguments count:
// through peer, a leader reaches the other, which is rank remoteLeader there.
func (c *Comm) CreateInter(leader int, peer *Comm, remoteLeader, tag int) *Comm {
	defer c.owner().Call("Comm.CreateInter").Leave()
	return c.made(c.engine().CreateInter(leader, func() (*backend.Comm, int, error) {
		if peer == nil {
			return nil, 0, fault.New(fault.Comm, "the leader's peer communicator is nil")
		}
		return peer.engine(), remoteLeader, nil
	}, tag))
}

// RemoteSize returns the size of an intercommunicator's other group, or 0 if c is not one.
func (c *Comm) RemoteSize() int {
	defer c.owner().QuickCall("Comm.RemoteSize").Leave()
	if !c.engine().IsInter() {
		return 0
	}
	return c.engine().Peers()
}

// RemoteGroup returns the other group of an intercommunicator.
func (c *Comm) RemoteGroup() *Group {
	defer c.owner().Call("Comm.RemoteGroup").Leave()
	members, err := c.engine().RemoteGroup()
	c.owner().Check(err)
	return &Group{c.owner(), members}
}

// Merge makes an ordinary communicator of both groups of an intercommunicator. The group that passes last as true comes last.
func (c *Comm) Merge(last bool) *Comm {
	defer c.owner().Call("Comm.Merge").Leave()
	return c.made(c.engine().Merge(last))
}

// Spawn starts count more ranks, and returns an intercommunicator to them. Only the root's count matters.
//
// The new ranks run the function that was given to [Run], with a world of their own. They know
// themselves by a [Comm.Parent] that is not nil. If they are processes, they run the program from its
// start, pass over earlier calls of Run, and exit at the end of this one.
func (c *Comm) Spawn(count, root int) (*Comm, error) {
	defer c.owner().Call("Comm.Spawn").Leave()
	return c.joined(c.engine().Spawn(root, func() ([]job.Command, error) {
		return []job.Command{c.owner().SpawnCommand(count)}, nil
	}))
}

// Parent returns the intercommunicator to the ranks that spawned the caller. It is nil if none did, and once it is freed.
func (c *Comm) Parent() *Comm {
	defer c.owner().Call("Comm.Parent").Leave()
	return (*Comm)(c.owner().Parent())
}

// OpenPort returns a name at which the caller can [Comm.Accept] other ranks of this job. It is not collective.
func (c *Comm) OpenPort() string {
	defer c.owner().Call("Comm.OpenPort").Leave()
	return c.owner().Endpoint.OpenPort()
}

// ClosePort makes every [Comm.Connect] to the port fail from now on. It is not collective.
func (c *Comm) ClosePort(port string) error {
	r := c.owner()
	defer r.Call("Comm.ClosePort").Leave()
	return r.Refusal(r.Endpoint.ClosePort(port))
}

// Accept waits for a group to connect to a port that the root opened, and returns an intercommunicator to it.
// Only the root's port matters.
func (c *Comm) Accept(port string, root int) (*Comm, error) {
	defer c.owner().Call("Comm.Accept").Leave()
	return c.joined(c.engine().Accept(port, root))
}

// Connect is the other side of [Comm.Accept].
func (c *Comm) Connect(port string, root int) (*Comm, error) {
	defer c.owner().Call("Comm.Connect").Leave()
	return c.joined(c.engine().Connect(port, root, false))
}

// Disconnect frees the communicator once all its ranks have called it. If it is deferred, it does nothing during a panic.
func (c *Comm) Disconnect() {
	if goface.Panicking() {
		return
	}
	defer c.owner().Call("Comm.Disconnect").Leave()
	(*goface.Comm)(c).Retire().Disconnect()
}

func (c *Comm) joined(engine *backend.Comm, err error) (*Comm, error) {
	return c.made(engine, nil), c.owner().Refusal(err)
}
