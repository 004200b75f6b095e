package main

import (
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi"
)

func init() { bridge.Register(bridge.MPI, mpi.Call) }
