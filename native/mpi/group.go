package mpi

import (
	"github.com/simrun-hpc/simrun/internal/comm"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

type group struct {
	object
	comm.Group
}

func defineGroups() { groups.define(abi.MPI_GROUP_EMPTY, &group{}) }

func newGroup(members comm.Group) *group {
	if len(members) == 0 {
		return groups.get(abi.MPI_GROUP_EMPTY)
	}
	return &group{Group: members}
}
