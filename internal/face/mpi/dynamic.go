package mpi

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/job"
)

// spawnCommand reads one program's arguments, and the hints wdir and path.
func spawnCommand(program, argv address, count int, given handle) job.Command {
	here, err := os.Getwd()
	check(err)
	command := job.Command{Program: readString(program, "command"), Args: readStrings(argv, "argv"), Count: count, Dir: here}
	if dir, set := hints(given).Get("wdir"); set {
		command.Dir, err = filepath.Abs(dir)
		check(err)
	}
	path, _ := hints(given).Get("path")
	for _, dir := range append(filepath.SplitList(path), command.Dir, here) {
		candidate, _ := filepath.Abs(filepath.Join(dir, command.Program)) // Getwd has succeeded
		if _, err := exec.LookPath(candidate); err == nil && !filepath.IsAbs(command.Program) {
			command.Program = candidate
		}
	}
	return command
}

func (cm *communicator) spawn(root int, codes ints, read func() []job.Command) (*communicator, error) {
	var commands []job.Command
	made, err := cm.Spawn(root, func() ([]job.Command, error) {
		err := refusalOf(func() { commands = read() })
		return commands, err
	})
	count := 0
	if made != nil {
		count = made.Peers()
	} else if codeOf(err) == abi.MPI_ERR_SPAWN {
		for _, command := range commands {
			count += command.Count
		}
	}
	if codes.address != abi.MPI_ERRCODES_IGNORE {
		codes.write(slices.Repeat([]int{codeOf(err)}, min(count, job.MaxProcesses)))
	}
	return cm.child(made), err
}

func mpiCommSpawn(_ *call, program, argv address, count int, given handle, root int, cm *communicator, codes ints) (*communicator, error) {
	return cm.spawn(root, codes, func() []job.Command { return []job.Command{spawnCommand(program, argv, count, given)} })
}

func mpiCommSpawnMultiple(_ *call, n int, programs, argvs address, counts ints, given address, root int, cm *communicator, codes ints) (*communicator, error) {
	return cm.spawn(root, codes, func() (commands []job.Command) {
		for i, program := range array[address](programs, "array_of_commands", n) {
			var argv address
			if argvs != abi.MPI_ARGVS_NULL {
				argv = array[address](argvs, "array_of_argv", n)[i]
			}
			commands = append(commands, spawnCommand(program, argv, counts.element(i).get(), array[handle](given, "array_of_info", n)[i]))
		}
		return commands
	})
}

var parent *communicator

func mpiCommGetParent(*call) (*communicator, error) {
	if parent == nil && endpoint.Parent() != nil {
		parent = newCommunicator(endpoint.Parent(), nil)
		communicators.handleOf(parent)
		parent.origin = 0 // the program did not make it, so need not free it
	}
	if parent == nil || parent.handle == 0 {
		return nil, nil
	}
	return parent, nil
}

func mpiOpenPort(_ *call, _ *info.Info, name chars) error {
	name.address.pointer(name.name)
	name.write(endpoint.OpenPort(), abi.MPI_MAX_PORT_NAME)
	return nil
}

func mpiClosePort(_ *call, name string) error { return endpoint.ClosePort(name) }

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
func mpiCommJoin(_ *call, fd int) (*communicator, error) {
	if err := endpoint.CheckDynamics(); err != nil {
		return nil, err
	}
	own := endpoint.OpenPort()
	var other string
	var err error
	rank.Outside(func() { other, err = swapNames(fd, own) })
	var made *comm.Comm
	switch {
	case err != nil:
		err = fault.Failed(fault.Other, "cannot join over file descriptor %d: %v", fd, err)
	case own < other:
		made, err = endpoint.Self().Accept(own, 0)
	default:
		made, err = endpoint.Self().Connect(other, 0, false)
	}
	return newCommunicator(made, nil), cmp.Or(err, endpoint.ClosePort(own))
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

func mpiPublishName(_ *call, service string, _ *info.Info, port string) error {
	return endpoint.Publish(service, port)
}

func mpiUnpublishName(_ *call, service string, _ *info.Info, _ string) error {
	return endpoint.Unpublish(service)
}

func mpiLookupName(_ *call, service string, _ *info.Info, name chars) error {
	port, err := endpoint.Lookup(service)
	if err == nil {
		name.write(port, abi.MPI_MAX_PORT_NAME)
	}
	return err
}
