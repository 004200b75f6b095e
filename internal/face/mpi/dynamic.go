package mpi

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func mpiOpenPort(c *call, _ *info.Info, name chars) error {
	name.address.pointer(name.name)
	c.writeText(name, c.endpoint.OpenPort(), abi.MPI_MAX_PORT_NAME)
	return nil
}

func mpiClosePort(c *call, name string) error { return c.endpoint.ClosePort(name) }

func (cm *communicator) portAtRoot(port address, root int) string {
	if cm.Rank() != root {
		return ""
	}
	return readString(port, "port_name")
}

func mpiCommAccept(_ *call, port address, _ handle, root int, cm *communicator) (*communicator, error) {
	return cm.childOrError(cm.Accept(cm.portAtRoot(port, root), root))
}

func mpiCommConnect(c *call, port address, _ handle, root int, cm *communicator) (*communicator, error) {
	return cm.childOrError(cm.Connect(cm.portAtRoot(port, root), root, !c.errorsAreFatal()))
}

// Both ends open a port and name it over the socket. The one whose name sorts first accepts.
func mpiCommJoin(c *call, fd int) (*communicator, error) {
	if err := c.endpoint.CheckDynamics(); err != nil {
		return nil, err
	}
	own := c.endpoint.OpenPort()
	var other string
	var err error
	c.rank.Outside(func() { other, err = swapNames(fd, own) })
	var made *comm.Comm
	switch {
	case err != nil:
		err = fault.Failed(fault.Other, "cannot join over file descriptor %d: %v", fd, err)
	case own < other:
		made, err = c.endpoint.Self().Accept(own, 0)
	default:
		made, err = c.endpoint.Self().Connect(other, 0, false)
	}
	return c.newCommunicator(made, c.initialHandler()), cmp.Or(err, c.endpoint.ClosePort(own))
}

func swapNames(fd int, own string) (string, error) {
	copied, err := syscall.Dup(fd)
	if err != nil {
		return "", err
	}
	socket := os.NewFile(uintptr(copied), "socket")
	defer func() { _ = socket.Close() }() // the user's own descriptor stays open
	other := make([]byte, abi.MPI_MAX_PORT_NAME)
	if _, err = fmt.Fprintf(socket, "%*s", len(other), own); err == nil {
		_, err = io.ReadFull(socket, other)
	}
	return strings.TrimSpace(string(other)), err
}

func mpiPublishName(c *call, service string, _ *info.Info, port string) error {
	return c.endpoint.Publish(service, port)
}

func mpiUnpublishName(c *call, service string, _ *info.Info, _ string) error {
	return c.endpoint.Unpublish(service)
}

func mpiLookupName(c *call, service string, _ *info.Info, name chars) error {
	port, err := c.endpoint.Lookup(service)
	if err == nil {
		c.writeText(name, port, abi.MPI_MAX_PORT_NAME)
	}
	return err
}
