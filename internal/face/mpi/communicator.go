package mpi

import (
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type communicator struct {
	errorOwner
	*comm.Comm
	attributes attr.Set
	state      *State
}

// maxCommunicators stops a program that leaks them, as a cluster's library would when its contexts run out.
const maxCommunicators = 1 << 16

func (st *State) isFull() bool { return st.communicators.count() >= maxCommunicators }

func (st *State) roomForCommunicator() error {
	if !st.isFull() {
		return nil
	}
	return fault.Failed(fault.Other, "a rank can hold at most %d communicators", maxCommunicators).Advise("Free those that are no longer needed.")
}

func (st *State) newCommunicator(made *comm.Comm, handler *errhandler) *communicator {
	if made == nil {
		return nil
	}
	if err := st.roomForCommunicator(); err != nil {
		made.Free()
		check(err)
	}
	return &communicator{errorOwner: errorOwner{errhandler: handler}, Comm: made, state: st}
}

// child wraps a communicator that was made from this one.
func (cm *communicator) child(made *comm.Comm) *communicator {
	return cm.state.newCommunicator(made, cm.errhandler).in(cm.session)
}

func (cm *communicator) in(s *session) *communicator {
	if cm != nil {
		cm.session = s
	}
	return cm
}

func (cm *communicator) childOrError(made *comm.Comm, err error) (*communicator, error) {
	return cm.child(made), err
}

func (cm *communicator) with(given *info.Info) *communicator {
	if cm != nil {
		cm.SetHints(given)
	}
	return cm
}

func requireReady(cm *communicator) {
	if !cm.Ready() {
		cm.state.forgive(fault.New(fault.Comm, "the communicator is used before the MPI_Comm_idup that makes it has completed").SurvivedBy(fault.MPICH, "request"))
		cm.state.rank.WaitFor(cm.Ready, func() job.Reason { return job.Reason{Detail: "for MPI_Comm_idup to complete"} })
	}
}

func mpiCommRank(c *call, cm *communicator) (int, error) {
	c.cache.rememberComm(cm)
	return cm.Rank(), nil
}

func mpiCommSize(c *call, cm *communicator) (int, error) {
	c.cache.rememberComm(cm)
	return cm.Size(), nil
}

func mpiCommRemoteSize(_ *call, cm *communicator) (int, error) { return cm.Peers(), cm.RequireInter() }

func mpiCommTestInter(_ *call, cm *communicator) (bool, error) { return cm.IsInter(), nil }

func mpiCommGroup(c *call, cm *communicator) (*group, error) {
	return c.groupOf(cm.Group(), cm.session), nil
}

func mpiCommRemoteGroup(c *call, cm *communicator) (*group, error) {
	remote, err := cm.RemoteGroup()
	return c.groupOf(remote, cm.session), err
}

func mpiCommCompare(_ *call, first, second *communicator) (int, error) {
	return int(first.Compare(second.Comm)), nil
}

func mpiCommGetName(c *call, h handle, name chars) (int, error) {
	if h == c.communicators.null {
		return c.writeText(name, c.communicators.nullName, abi.MPI_MAX_OBJECT_NAME), nil
	}
	return c.writeText(name, c.communicators.get(h).Name, abi.MPI_MAX_OBJECT_NAME), nil
}

// objectName cuts a name as the standard says.
func objectName(name string) string {
	return strings.TrimRight(name[:min(len(name), abi.MPI_MAX_OBJECT_NAME-1)], " ")
}

func mpiCommSetName(_ *call, cm *communicator, name string) error {
	cm.Name = objectName(name)
	return nil
}

func mpiCommGetInfo(c *call, cm *communicator) (*info.Info, error) {
	return c.withKinds(cm.session, cm.Hints()), nil
}

func mpiCommSetInfo(c *call, cm *communicator, given *info.Info) error {
	cm.SetHints(given)
	return nil
}

// copyAttributesTo runs the copy callbacks. If one fails, the duplicate loses its handle.
func (cm *communicator) copyAttributesTo(dup *communicator) error {
	err := cm.attributes.CopyTo(cm.handle, &dup.attributes, cm.state.communicators.handleOf(dup))
	if err != nil {
		cm.state.communicators.remove(dup)
	}
	return err
}

func mpiCommDup(c *call, cm *communicator) (*communicator, error) {
	return mpiCommDupWithInfo(c, cm, nil)
}

func mpiCommDupWithInfo(_ *call, cm *communicator, given *info.Info) (*communicator, error) {
	dup := cm.child(cm.Dup()).with(given)
	err := cm.copyAttributesTo(dup)
	if err != nil {
		dup.Free()
	}
	return dup, err
}

func mpiCommIdup(c *call, cm *communicator) (*communicator, *request, error) {
	return mpiCommIdupWithInfo(c, cm, nil)
}

func mpiCommIdupWithInfo(c *call, cm *communicator, given *info.Info) (*communicator, *request, error) {
	made, started := cm.StartDup()
	if err := c.roomForCommunicator(); err != nil { // the other ranks still get through the collective
		return nil, c.newRequest(comm.Both(started, c.endpoint.Completed(comm.EmptyStatus, err))), nil
	}
	dup := cm.child(made).with(given)
	if err := cm.copyAttributesTo(dup); err != nil {
		_, _ = started.Wait() // the callback's error is the one to report
		dup.Free()
		return nil, nil, err
	}
	return dup, c.newRequest(started), nil
}

func mpiCommCreate(_ *call, cm *communicator, members *group) (*communicator, error) {
	return cm.childOrError(cm.Create(members.Group))
}

func mpiCommCreateGroup(_ *call, cm *communicator, members *group, tag int) (*communicator, error) {
	return cm.childOrError(cm.CreateGroup(members.Group, tag))
}

func mpiCommSplit(_ *call, cm *communicator, colour, key int) (*communicator, error) {
	return cm.childOrError(cm.Split(colour, key))
}

// A pretend node is the only piece of hardware that simrun knows.
const nodeResource = "simrun://node"

func mpiGetHwResourceInfo(*call) (*info.Info, error) { return infoOf(nodeResource, "true"), nil }

func mpiCommSplitType(c *call, cm *communicator, splitType, key int, given *info.Info) (*communicator, error) {
	resource, set := hint.Word(given, "mpi_hw_resource_type"), hint.Word(given, "mpi_pset_name")
	var byNode bool
	switch splitType {
	case abi.MPI_UNDEFINED:
	case abi.MPI_COMM_TYPE_SHARED:
		byNode = true
	case abi.MPI_COMM_TYPE_HW_UNGUIDED:
		byNode = !cm.OnOneNode()
	case abi.MPI_COMM_TYPE_HW_GUIDED, abi.MPI_COMM_TYPE_RESOURCE_GUIDED:
		if splitType == abi.MPI_COMM_TYPE_RESOURCE_GUIDED && (strings.EqualFold(set, worldSet) || strings.EqualFold(set, selfSet)) {
			return cm.childOrError(cm.Split(int(c.processSet(set)[0]), key))
		}
		byNode = resource == "mpi_shared_memory" || resource == nodeResource
	default:
		return nil, fault.New(fault.Arg, "%d is not a split type", splitType)
	}
	return cm.child(cm.SplitShared(byNode, key)).with(given), nil
}

func mpiIntercommCreate(c *call, cm *communicator, leader int, peer handle, remoteLeader, tag int) (*communicator, error) {
	return cm.childOrError(cm.CreateInter(leader, func() (through *comm.Comm, _ int, err error) {
		err = refusalOf(func() { through = c.communicators.get(peer).Comm })
		return through, remoteLeader, err
	}, tag))
}

func mpiIntercommMerge(_ *call, cm *communicator, high bool) (*communicator, error) {
	return cm.childOrError(cm.Merge(high))
}

// release runs the delete callbacks, and then gives the communicator up in the given way.
func (cm *communicator) release(giveUp func()) (*communicator, error) {
	if cm.isPredefined() {
		return nil, fault.New(fault.Comm, "a predefined communicator cannot be freed")
	}
	if err := cm.attributes.Clear(cm.handle); err != nil {
		return nil, err
	}
	cm.state.communicators.remove(cm)
	giveUp()
	return nil, nil
}

func mpiCommFree(_ *call, cm *communicator) (*communicator, error) { return cm.release(cm.Free) }

func mpiCommDisconnect(_ *call, cm *communicator) (*communicator, error) {
	return cm.release(cm.Disconnect)
}
