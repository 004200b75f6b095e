//go:build mpi

package libmpi

/*
#include "calls.h"
#include <stdlib.h>

static int spawn(char **words, int count, int root, MPI_Comm comm, MPI_Comm *made) {
    return MPI_Comm_spawn(words[0], words + 1, count, MPI_INFO_NULL, root, comm, made, MPI_ERRCODES_IGNORE);
}
*/
import "C"

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// text is a string for C, in Go's memory.
func text(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// join makes an intercommunicator to processes that need not be the launcher's.
func (c *Comm) join(construct func(*C.MPI_Comm) C.int) (*Comm, error) {
	if err := (&comm.Endpoint{Rank: c.ep.Rank}).CheckDynamics(); err != nil {
		return nil, err
	}
	made, err := c.derive(nil, construct)
	return made, blameless(err)
}

func (c *Comm) Spawn(root int, commands func() ([]job.Command, error)) (*Comm, error) {
	list, err := commands()
	if err != nil {
		return nil, err
	}
	command := list[0]
	if c.rank == root && command.Count < 1 {
		return nil, fault.New(fault.Arg, "cannot spawn %d ranks", command.Count)
	}
	var words []*C.char
	// MPI has no standard way to pass an environment.
	for _, word := range slices.Concat([]string{"/usr/bin/env"}, command.Env, []string{command.Program}, command.Args) {
		words = append(words, C.CString(word))
		defer C.free(unsafe.Pointer(words[len(words)-1]))
	}
	words = append(words, nil)
	return c.join(func(made *C.MPI_Comm) C.int {
		return C.spawn(&words[0], narrow(command.Count), narrow(root), c.handle, made)
	})
}

func (ep *Endpoint) Parent() *Comm {
	var parent C.MPI_Comm
	ep.must(ep.call(func() C.int { return C.MPI_Comm_get_parent(&parent) }))
	return ep.adopt(parent)
}

func (ep *Endpoint) OpenPort() string {
	var port [C.MPI_MAX_PORT_NAME]C.char
	ep.must(blameless(ep.call(func() C.int { return C.MPI_Open_port(C.MPI_INFO_NULL, &port[0]) })))
	return C.GoString(&port[0])
}

func (ep *Endpoint) ClosePort(port string) error {
	return blameless(ep.call(func() C.int { return C.MPI_Close_port(text(port)) }))
}

func (c *Comm) Accept(port string, root int) (*Comm, error) {
	return c.join(func(made *C.MPI_Comm) C.int {
		return C.MPI_Comm_accept(text(port), C.MPI_INFO_NULL, narrow(root), c.handle, made)
	})
}

func (c *Comm) Connect(port string, root int, _ bool) (*Comm, error) {
	return c.join(func(made *C.MPI_Comm) C.int {
		return C.MPI_Comm_connect(text(port), C.MPI_INFO_NULL, narrow(root), c.handle, made)
	})
}

func (c *Comm) Disconnect() {
	delete(c.ep.comms, c)
	c.ep.must(c.ep.block(func() C.int { return C.MPI_Comm_disconnect(&c.handle) }))
}
