package bridge

import (
	"sync"

	"github.com/simrun-hpc/simrun/internal/comm"
)

// Endpoint is the rank's one end of all communicators. Call it between Enter and Leave.
var Endpoint = sync.OnceValue(func() *comm.Endpoint { return comm.NewEndpoint(Rank()) })
