package comm

import (
	"cmp"
	"fmt"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/spawn"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// CheckDynamics refuses the current call if dynamic processes are switched off, and says so once.
func (ep *Endpoint) CheckDynamics() error {
	r := ep.Rank
	reason := r.Job.Config.NoDynamics
	if reason == "" {
		return nil
	}
	err := fault.Failed(fault.UnsupportedOperation, "%s is switched off: %s", r.CallName(), reason)
	if r.Job.FirstTime("no dynamics " + r.CallName()) {
		_, _ = fmt.Fprintln(r.Job.Stderr, &finding.Finding{Kind: finding.Warning, Headline: err.Message})
	}
	return err
}

func (c *Comm) checkDynamic(root int) error {
	return cmp.Or(c.ep.CheckDynamics(), c.RequireIntra(), c.checkPeer(root, fault.Root, "root"))
}

// Spawn starts a new world, and joins c's group to it. Only the root calls commands.
func (c *Comm) Spawn(root int, commands func() ([]job.Command, error)) (*Comm, error) {
	if err := c.checkDynamic(root); err != nil {
		return nil, err
	}
	return c.follow("spawn", root, func() (shm.Offset, error) {
		list, err := commands()
		if err != nil {
			return 0, err
		}
		total := 0
		for _, command := range list {
			if total += command.Count; command.Count < 0 {
				return 0, fault.New(fault.Arg, "cannot spawn %d ranks", command.Count)
			}
		}
		if total == 0 {
			return 0, fault.New(fault.Arg, "a spawn needs at least 1 rank")
		}
		var at shm.Offset
		world, err := c.ep.Rank.Job.AddWorld(list)
		if err == nil {
			at = c.ep.newRecord(c.local, groupOf(world))
			err = spawn.Start(c.ep.Rank, world, at)
		}
		if err != nil {
			return 0, fault.Failed(fault.Spawn, "cannot spawn: %v", err)
		}
		return at, nil
	})
}

// OpenPort gives a name that ranks of this job can Connect to.
func (ep *Endpoint) OpenPort() string {
	ep.ports++
	port := fmt.Sprintf("simrun-port-%x-%d", ep.Rank.ID, ep.ports)
	ep.directory().add(portKey+port, "")
	return port
}

// ClosePort refuses those who are waiting at a port, and all who come later.
func (ep *Endpoint) ClosePort(port string) error {
	if !ep.directory().remove(portKey + port) {
		return noSuchPort(port)
	}
	ep.Advance()
	for caller := pollControl[job.ID](ep, controlTag(port)); caller != nil; caller = pollControl[job.ID](ep, controlTag(port)) {
		sendControl(ep, caller[0], controlTag(port, "answer"), job.ID(0))
	}
	return nil
}

func noSuchPort(port string) error { return fault.Failed(fault.Port, "no port %q is open", port) }

// Accept waits for a group to Connect. Only the root's port matters, and the root must have opened it.
func (c *Comm) Accept(port string, root int) (*Comm, error) {
	if err := c.checkDynamic(root); err != nil {
		return nil, err
	}
	return c.follow("accept", root, func() (shm.Offset, error) {
		ep := c.ep
		if _, owner := ep.directory().find(portKey + port); owner != ep.Rank.ID {
			return 0, fault.New(fault.Port, "this rank has no open port %q", port)
		}
		caller := receiveControl[job.ID](ep, 0, controlTag(port))[0]
		sendControl(ep, caller, controlTag(port, "answer"), ep.Rank.ID)
		return c.pair(caller, controlTag(port))
	})
}

// Connect waits for the owner of a port to Accept. Only the root's port matters. If nobody can accept
// any more, it times out when it may, and is otherwise a deadlock.
func (c *Comm) Connect(port string, root int, mayTimeOut bool) (*Comm, error) {
	if err := c.checkDynamic(root); err != nil {
		return nil, err
	}
	return c.follow("connect", root, func() (shm.Offset, error) {
		ep := c.ep
		_, owner := ep.directory().find(portKey + port)
		if owner == 0 {
			return 0, noSuchPort(port)
		}
		call, expiries := sendControl(ep, owner, controlTag(port), ep.Rank.ID), ep.Rank.Job.Waits.Expiries.Load()
		var answer []job.ID
		ep.Rank.WaitFor(func() bool {
			_, stillOpen := ep.directory().find(portKey + port)
			ep.Advance()
			answer = pollControl[job.ID](ep, controlTag(port, "answer"))
			if mayTimeOut && ep.Rank.Job.Waits.Expiries.Load() != expiries {
				ep.cancelSend(call)
			}
			return answer != nil || stillOpen == 0 || call.status.Cancelled
		}, func() job.Reason { return job.Reason{Detail: "to port " + port, Peer: owner, Expires: mayTimeOut} })
		if call.status.Cancelled {
			return 0, fault.Failed(fault.Port, "nobody will accept at port %q", port)
		}
		if answer == nil || answer[0] == 0 {
			return 0, noSuchPort(port)
		}
		return c.pair(owner, controlTag(port))
	})
}

// Publish gives a port a name that any rank of the job can look up.
func (ep *Endpoint) Publish(service, port string) error {
	if !ep.directory().add(serviceKey+service, port) {
		return fault.Failed(fault.Service, "the name %q is already published", service)
	}
	return nil
}

// Unpublish undoes Publish.
func (ep *Endpoint) Unpublish(service string) error {
	if !ep.directory().remove(serviceKey + service) {
		return fault.Failed(fault.Service, "the name %q is not published", service)
	}
	return nil
}

// Lookup finds a published port.
func (ep *Endpoint) Lookup(service string) (string, error) {
	port, owner := ep.directory().find(serviceKey + service)
	if owner == 0 {
		return "", fault.Failed(fault.Name, "the name %q is not published", service)
	}
	return port, nil
}
