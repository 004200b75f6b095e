package main

import (
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/shmem"
)

func init() { bridge.Register(bridge.SHMEM, shmem.Call) }
