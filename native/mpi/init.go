package mpi

import (
	"github.com/simrun-hpc/simrun/internal/attr"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type communicator struct {
	errorOwner
	attributes attr.Set
}

type window struct {
	errorOwner
	attributes attr.Set
}

type session struct{ errorOwner }

type request struct{ object }

type message struct{ object }

func notRunning(name string) error {
	return fault.New(fault.Other, "%s is called before MPI_Init", name)
}
