package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

func mpiSend(c *call, b datatype.Buffer, dest, tag int, cm *communicator) error {
	err := cm.Send(b, dest, tag, comm.Standard)
	return c.cache.rememberSend(c, cm, dest, err)
}

func mpiSsend(_ *call, b datatype.Buffer, dest, tag int, cm *communicator) error {
	return cm.Send(b, dest, tag, comm.Synchronous)
}

func mpiBsend(_ *call, b datatype.Buffer, dest, tag int, cm *communicator) error {
	return cm.Send(b, dest, tag, comm.Buffered)
}

func mpiRsend(_ *call, b datatype.Buffer, dest, tag int, cm *communicator) error {
	return cm.Send(b, dest, tag, comm.Ready)
}

func mpiIsend(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.Isend(b, dest, tag, comm.Standard))
}

func mpiIssend(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.Isend(b, dest, tag, comm.Synchronous))
}

func mpiIbsend(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.Isend(b, dest, tag, comm.Buffered))
}

func mpiIrsend(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.Isend(b, dest, tag, comm.Ready))
}

func mpiSendInit(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.SendInit(b, dest, tag, comm.Standard))
}

func mpiSsendInit(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.SendInit(b, dest, tag, comm.Synchronous))
}

func mpiBsendInit(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.SendInit(b, dest, tag, comm.Buffered))
}

func mpiRsendInit(c *call, b datatype.Buffer, dest, tag int, cm *communicator) (*request, error) {
	return c.started(cm.SendInit(b, dest, tag, comm.Ready))
}

func mpiRecv(c *call, b datatype.Buffer, source, tag int, cm *communicator, s *status) error {
	err := s.record(cm.Recv(b, source, tag))
	c.rememberReceive(cm)
	return err
}

func mpiIrecv(c *call, b datatype.Buffer, source, tag int, cm *communicator) (*request, error) {
	return c.started(cm.Irecv(b, source, tag))
}

func mpiRecvInit(c *call, b datatype.Buffer, source, tag int, cm *communicator) (*request, error) {
	return c.started(cm.RecvInit(b, source, tag))
}

func mpiSendrecv(_ *call, out datatype.Buffer, dest, sendTag int, in datatype.Buffer, source, recvTag int, cm *communicator, s *status) error {
	return s.record(cm.Exchange(out, dest, sendTag, in, source, recvTag))
}

func mpiIsendrecv(c *call, out datatype.Buffer, dest, sendTag int, in datatype.Buffer, source, recvTag int, cm *communicator) (*request, error) {
	return c.started(cm.Isendrecv(out, dest, sendTag, in, source, recvTag))
}

func mpiSendrecvReplace(_ *call, b datatype.Buffer, dest, sendTag, source, recvTag int, cm *communicator, s *status) error {
	return s.record(cm.Replace(b, dest, sendTag, source, recvTag))
}

func mpiIsendrecvReplace(c *call, b datatype.Buffer, dest, sendTag, source, recvTag int, cm *communicator) (*request, error) {
	return c.started(cm.IsendrecvReplace(b, dest, sendTag, source, recvTag))
}

// A message is one that a probe has taken.
type message struct {
	object
	*comm.Message
	owner *errorOwner
}

func (cm *communicator) probe(p comm.Probe, s *status) (found bool, taken handle, err error) {
	outcome, m, found, err := cm.Probe(p)
	if !found {
		return false, abi.MPI_MESSAGE_NULL, err
	}
	taken = abi.MPI_MESSAGE_NO_PROC
	if m != nil {
		taken = cm.state.messages.handleOf(&message{Message: m, owner: &cm.errorOwner})
	}
	return true, taken, s.record(outcome, nil)
}

func mpiProbe(_ *call, source, tag int, cm *communicator, s *status) error {
	_, _, err := cm.probe(comm.Probe{Source: source, Tag: tag, Wait: true}, s)
	return err
}

func mpiIprobe(_ *call, source, tag int, cm *communicator, s *status) (bool, error) {
	found, _, err := cm.probe(comm.Probe{Source: source, Tag: tag}, s)
	return found, err
}

func mpiMprobe(_ *call, source, tag int, cm *communicator, s *status) (handle, error) {
	_, taken, err := cm.probe(comm.Probe{Source: source, Tag: tag, Wait: true, Take: true}, s)
	return taken, err
}

func mpiImprobe(_ *call, source, tag int, cm *communicator, s *status) (bool, handle, error) {
	return cm.probe(comm.Probe{Source: source, Tag: tag, Take: true}, s)
}

func (c *call) receiveTaken(b userBuffer, taken *handle) (q *comm.Request) {
	if *taken == abi.MPI_MESSAGE_NO_PROC {
		q = c.endpoint.Completed(comm.Status{Source: comm.ProcNull, Tag: comm.AnyTag}, nil)
	} else {
		m := c.messages.get(*taken)
		c.owner = m.owner
		q = m.Irecv(c.checkedBuffer(b))
		c.messages.remove(m)
	}
	*taken = abi.MPI_MESSAGE_NULL
	return q
}

func mpiMrecv(c *call, b userBuffer, taken *handle, s *status) error {
	return s.await(c.receiveTaken(b, taken), nil)
}

func mpiImrecv(c *call, b userBuffer, taken *handle) (*request, error) {
	return c.newRequest(c.receiveTaken(b, taken)), nil
}
