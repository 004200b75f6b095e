package gpu

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const ( //c:rocshmem_hpp
	invalidTeam    handle = 0 // = ROCSHMEM_TEAM_INVALID
	worldTeam      handle = 1 // = ROCSHMEM_TEAM_WORLD
	defaultContext handle = 1 // = ROCSHMEM_CTX_DEFAULT.ctx_opaque
	threadMultiple        = 4 // = ROCSHMEM_THREAD_MULTIPLE
	signalSet             = 0 // = ROCSHMEM_SIGNAL_SET
	signalAdd             = 1 // = ROCSHMEM_SIGNAL_ADD
)

// number is an int result.
func (c *call) number(n int) uint64 { return uint64(n) }

func (c *call) pe() *symmetric.PE {
	switch {
	case c.self != nil:
	case c.everRan:
		c.fail(fault.New(fault.Other, "%s is called after rocSHMEM was finalized", c.Name))
	default:
		c.fail(fault.New(fault.Other, "%s is called before rocSHMEM is initialised", c.Name))
	}
	return c.self
}

func (c *call) requireStarted() uint64 {
	c.pe()
	return 0
}

func (c *call) refuseNull() { c.fail(fault.New(fault.Arg, "%s is passed a null pointer", c.Name)) }

// startMPI does what rocSHMEM does, so that a program may call MPI without initialising it.
func (c *call) startMPI() {
	started := false
	c.rank.Outside(func() { started = c.mpi.Start(c.PC) })
	c.startedMPI = c.startedMPI || started
}

func (c *call) start(communicator uint64, provided *int32) uint64 {
	if c.self != nil {
		c.fail(fault.New(fault.Other, "rocSHMEM is initialised a second time"))
	}
	c.startMPI()
	members := c.mpi.Communicator(communicator)
	if members == nil {
		c.fail(fault.New(fault.Comm, "%s is passed a communicator that is not valid, or MPI has been finalized", c.Name))
	}
	limit, err := symmetric.HeapLimit(c.rank.Job, "ROCSHMEM_HEAP_SIZE", "ROC_SHMEM_HEAP_SIZE")
	c.check(err)
	p, err := symmetric.Start(members, min(limit, int(c.gpu.FreeBytes())))
	c.check(err)
	c.teams[worldTeam], c.contexts[defaultContext] = team{p.World, p.World.Duplicate()}, p.Default
	c.openHeap(p)
	if !c.everRan {
		c.rank.AddAdvancer(&c.symmetricHeap)
	}
	c.self, c.everRan = p, true
	c.native.Begin()
	if provided != nil {
		c.threadLevel(provided)
	}
	return 0
}

func (c *call) finalize() uint64 {
	p := c.pe()
	c.gpu.Synchronize()
	c.check(p.Finalize())
	c.self = nil
	clear(c.teams)
	clear(c.contexts)
	c.native.End()
	if c.startedMPI {
		c.rank.Outside(func() { c.mpi.Finish(c.PC) })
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
	c.rank.Warn("statistics", func() error {
		return fault.Failed(fault.UnsupportedOperation, "%s is not implemented, and prints nothing", c.Name)
	})
	return c.requireStarted()
}

func (c *call) timer() uint64 { return c.effect(nil) + uint64(time.Now().UnixNano()) }

// myPE and peCount may be asked before init, so that a program can choose its device.
func (c *call) myPE() uint64 {
	if c.knowsOnlyTheJob() {
		return c.number(c.rank.Job.WorldRank(c.rank.ID))
	}
	return c.number(c.pe().Me())
}

func (c *call) peCount() uint64 {
	if c.knowsOnlyTheJob() {
		return c.number(c.rank.World.Size())
	}
	return c.number(c.pe().Size())
}

func (c *call) knowsOnlyTheJob() bool {
	if c.self != nil || c.thread != nil {
		return false
	}
	c.startMPI()
	return true
}
