//go:build mpi

package backend

import (
	"github.com/simrun-hpc/simrun/internal/goface/libmpi"
)

// Simulated says whether there is a simulator.
const Simulated = false

// What the typed API holds.
type (
	Endpoint = libmpi.Endpoint
	Comm     = libmpi.Comm
	Request  = libmpi.Request
	Window   = libmpi.Window
	PE       = libmpi.PE
	Team     = libmpi.Team
	Context  = libmpi.Context
)

// The constructors that are no methods.
var (
	Create         = libmpi.Create
	CreateDynamic  = libmpi.CreateDynamic
	Allocate       = libmpi.Allocate
	AllocateShared = libmpi.AllocateShared
	StartPE        = libmpi.StartPE
)
