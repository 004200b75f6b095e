package main

import (
	"github.com/simrun-hpc/simrun/native/bridge"
	"github.com/simrun-hpc/simrun/native/shmem"
)

func init() { bridge.Register(bridge.SHMEM, shmem.Call) }
