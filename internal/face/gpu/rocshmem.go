package gpu

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// As in rocshmem.hpp.
const (
	invalidTeam    handle = 0
	worldTeam      handle = 1
	defaultContext handle = 1
	threadMultiple        = 4
)

var (
	self       *symmetric.PE // nil unless rocSHMEM is running
	everRan    bool
	startedMPI bool
	teams      = map[handle]team{}
	contexts   = map[handle]*symmetric.Context{}
)

// number is an int result.
func (c *call) number(n int) uint64 { return uint64(n) }

func (c *call) pe() *symmetric.PE {
	switch {
	case self != nil:
	case everRan:
		c.fail(fault.New(fault.Other, "%s is called after rocSHMEM was finalized", c.Name))
	default:
		c.fail(fault.New(fault.Other, "%s is called before rocSHMEM is initialised", c.Name))
	}
	return self
}

func (c *call) requireStarted() uint64 {
	c.pe()
	return 0
}

func (c *call) refuseNull() { c.fail(fault.New(fault.Arg, "%s is passed a null pointer", c.Name)) }

// startMPI does what rocSHMEM does, so that a program may call MPI without initialising it.
func (c *call) startMPI() {
	started := false
	rank.Outside(func() { started = mpi.Start(c.PC) })
	startedMPI = startedMPI || started
}

func (c *call) start(communicator uint64, provided *int32) uint64 {
	if self != nil {
		c.fail(fault.New(fault.Other, "rocSHMEM is initialised a second time"))
	}
	c.startMPI()
	members := mpi.Communicator(communicator)
	if members == nil {
		c.fail(fault.New(fault.Comm, "%s is passed a communicator that is not valid, or MPI has been finalized", c.Name))
	}
	limit, err := symmetric.HeapLimit(rank.Job, "ROCSHMEM_HEAP_SIZE", "ROC_SHMEM_HEAP_SIZE")
	c.check(err)
	p, err := symmetric.Start(members, min(limit, int(gpu.FreeBytes())))
	c.check(err)
	teams[worldTeam], contexts[defaultContext] = team{p.World, p.World.Duplicate()}, p.Default
	c.openHeap(p)
	if !everRan {
		rank.AddAdvancer(&symmetricHeap)
	}
	self, everRan = p, true
	bridge.Begin()
	if provided != nil {
		c.threadLevel(provided)
	}
	return 0
}

func (c *call) finalize() uint64 {
	p := c.pe()
	gpu.Synchronize()
	c.check(p.Finalize())
	self = nil
	clear(teams)
	clear(contexts)
	bridge.End()
	if startedMPI {
		rank.Outside(func() { mpi.Finish(c.PC) })
	}
	return 0
}

func (c *call) threadLevel(provided *int32) uint64 {
	*provided = threadMultiple
	return 0
}

func (c *call) exit(status int) uint64 {
	c.pe().Exit(status)
	return 0
}

func (c *call) dumpStatistics() uint64 {
	rank.Warn("statistics", func() error {
		return fault.Failed(fault.UnsupportedOperation, "%s is not implemented, and prints nothing", c.Name)
	})
	return c.requireStarted()
}

func (c *call) timer() uint64 { return c.effect(nil) + uint64(time.Now().UnixNano()) }

// myPE and peCount may be asked before init, so that a program can choose its device.
func (c *call) myPE() uint64 {
	if c.knowsOnlyTheJob() {
		return c.number(rank.Job.WorldRank(rank.ID))
	}
	return c.number(c.pe().Me())
}

func (c *call) peCount() uint64 {
	if c.knowsOnlyTheJob() {
		return c.number(rank.World.Size())
	}
	return c.number(c.pe().Size())
}

func (c *call) knowsOnlyTheJob() bool {
	if self != nil || c.thread != nil {
		return false
	}
	c.startMPI()
	return true
}
