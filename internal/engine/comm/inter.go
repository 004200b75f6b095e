package comm

import (
	"cmp"
	"encoding/binary"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// CreateInter joins c's group to another. The leader calls remote, which gives the communicator that
// reaches the other leader, and that leader's rank in it.
func (c *Comm) CreateInter(leader int, remote func() (peer *Comm, leader int, err error), tag int) (*Comm, error) {
	if err := cmp.Or(c.RequireIntra(), c.checkPeer(leader, fault.Rank, "local leader")); err != nil {
		return nil, err
	}
	return c.follow("create intercommunicator", leader, func() (shm.Offset, error) {
		peer, remoteLeader, err := remote()
		if err != nil {
			return 0, err
		}
		badTag := checkTag(tag)
		if badTag != nil {
			badTag = c.ep.Rank.Forgive(fault.Of(badTag).SurvivedBy(fault.OpenMPI, "argument"))
		}
		if err := cmp.Or(badTag, peer.checkPeer(remoteLeader, fault.Rank, "remote leader")); err != nil {
			return 0, err
		}
		return c.pair(peer.peers[remoteLeader], controlTag("inter", peer.context, tag))
	})
}

// InterFromGroups makes an intercommunicator without a parent. It gives nil if either group is empty.
func (ep *Endpoint) InterFromGroups(local Group, leader int, remote Group, remoteLeader int, tag string) (*Comm, error) {
	if len(local) == 0 {
		return nil, nil
	}
	if err := local.checkRank(leader); err != nil {
		return nil, err
	}
	c := ep.assemble(local, controlTag("side", tag))
	if c == nil {
		return nil, fault.New(fault.Group, "the calling rank is not in the local group")
	}
	defer c.Free()
	return c.follow("create intercommunicator", leader, func() (shm.Offset, error) {
		if len(remote) == 0 {
			return 0, nil
		}
		if err := remote.checkRank(remoteLeader); err != nil {
			return 0, err
		}
		return c.pair(remote[remoteLeader], controlTag("from groups", tag))
	})
}

// follow has the leader find the record of a new communicator, and gives all members its outcome.
func (c *Comm) follow(name string, leader int, lead func() (shm.Offset, error)) (made *Comm, err error) {
	outcome := []byte(nil)
	if c.rank == leader {
		at, err := lead()
		if outcome = binary.NativeEndian.AppendUint64(nil, uint64(at)); err != nil {
			outcome = append(outcome, encodeError(err)...)
		}
	}
	a := c.ep.newParticipant()
	a.join(c, false)
	a.algorithm = &Internal{Read: func(g Gathered) error {
		outcome := g.Data(leader)
		if len(outcome) > 8 {
			return decodeError(outcome[8:])
		}
		if at := shm.Offset(binary.NativeEndian.Uint64(outcome)); at != 0 {
			made = c.ep.adoptOwn(at)
		}
		return nil
	}}
	copy(a.reserve(len(outcome)), outcome)
	_, err = a.arrive(purpose{name: nameHash(name, true), root: int32(leader)}).Wait()
	return made, err
}

// pair is how two leaders come by one record for both their groups.
func (c *Comm) pair(other job.ID, tag int) (at shm.Offset, err error) {
	ep := c.ep
	overlap := fault.New(fault.Comm, "the two groups of an intercommunicator must have no rank in common")
	if c.local.RankOf(other) != Undefined {
		return 0, fault.New(fault.Rank, "the remote leader is in the local group")
	}
	tag = controlTag(tag, min(ep.Rank.ID, other), max(ep.Rank.ID, other))
	if ep.Rank.ID > other {
		sendControl(ep, other, tag, c.local...)
		at = receiveControl[shm.Offset](ep, other, tag)[0]
	} else {
		if remote := Group(receiveControl[job.ID](ep, other, tag)); len(remote.Intersection(c.local)) == 0 {
			at = ep.newRecord(c.local, remote)
		}
		sendControl(ep, other, tag, at)
	}
	if at == 0 {
		return 0, overlap
	}
	return at, nil
}
