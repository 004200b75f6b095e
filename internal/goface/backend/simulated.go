//go:build !mpi

package backend

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// Simulated says whether there is a simulator.
const Simulated = true

// What the typed API holds.
type (
	Endpoint = comm.Endpoint
	Comm     = comm.Comm
	Request  = comm.Request
	Window   = rma.Window
	PE       = symmetric.PE
	Team     = symmetric.Team
	Context  = symmetric.Context
)

// The constructors that are no methods.
var (
	Create         = rma.Create
	CreateDynamic  = rma.CreateDynamic
	Allocate       = rma.Allocate
	AllocateShared = rma.AllocateShared
	StartPE        = symmetric.Start
)
