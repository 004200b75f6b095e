package main

import (
	"github.com/simrun-hpc/simrun/native/bridge"
	"github.com/simrun-hpc/simrun/native/mpi"
)

func init() { bridge.Register(bridge.Fortran, mpi.ServeFortran) }
