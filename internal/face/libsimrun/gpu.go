package main

import (
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/gpu"
)

func init() { bridge.Register(bridge.HIP, gpu.Call) }
