package main

import (
	"github.com/simrun-hpc/simrun/native/bridge"
	"github.com/simrun-hpc/simrun/native/hip"
)

func init() { bridge.Register(bridge.HIP, hip.Call) }
