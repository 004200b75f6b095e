package gpu

import (
	"fmt"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/ccl"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const ( //c:rocshmem_hpp
	invalidTeam    handle = 0 // = ROCSHMEM_TEAM_INVALID
	worldTeam      handle = 1 // = ROCSHMEM_TEAM_WORLD
	sharedTeam     handle = 2 // = ROCSHMEM_TEAM_SHARED
	fromMPI               = 2 // = ROCSHMEM_INIT_WITH_MPI_COMM
	fromUniqueID          = 8 // = ROCSHMEM_INIT_WITH_UNIQUEID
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
		c.fail(fault.New(fault.Other, "%s is called after %s was finalized", c.Name, c.library()))
	default:
		c.fail(fault.New(fault.Other, "%s is called before %s is initialised", c.Name, c.library()))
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
	c.startMPI()
	return c.startAmong(func() *comm.Comm { return c.ranksOf(communicator) }, provided)
}

func (c *call) ranksOf(communicator uint64) *comm.Comm {
	members := c.mpi.Communicator(communicator)
	if members == nil {
		c.fail(fault.New(fault.Comm, "%s is passed a communicator that is not valid, or MPI is not running", c.Name))
	}
	return members
}

// startAlone needs no MPI.
func (c *call) startAlone(provided *int32) uint64 {
	return c.startAmong(c.native.Endpoint().World, provided)
}

// startAttributes is rocshmem_init_attr_t and nvshmemx_init_attr_t.
type startAttributes struct {
	rank, ranks  int32
	id           uniqueID
	communicator uint64 // the address of one
}

func (c *call) uniqueID(id *uniqueID) uint64 {
	c.fillID(id)
	return 0
}

func (c *call) describeStart(attributes *startAttributes, id *uniqueID, rank, ranks int) uint64 {
	attributes.rank, attributes.ranks, attributes.id = int32(rank), int32(ranks), *id
	return 0
}

func (c *call) startWith(flags int, attributes *startAttributes) uint64 {
	switch {
	case flags&(fromMPI|fromUniqueID) == 0:
		return c.startAlone(nil)
	case attributes == nil, flags&fromMPI != 0 && attributes.communicator == 0:
		c.refuseNull()
	case flags&fromMPI != 0:
		return c.startAmong(func() *comm.Comm { return c.ranksOf(*at[uint64](attributes.communicator)) }, nil)
	}
	return c.startAmong(func() *comm.Comm {
		id := attributes.id.engine()
		member, err := ccl.Join(c.rank, id, int(attributes.rank), int(attributes.ranks))
		c.check(err)
		c.rank.Wait(member)
		return c.native.Endpoint().FromGroup(member.Owners(), fmt.Sprint(id))
	}, nil)
}

func (c *call) startAmong(members func() *comm.Comm, provided *int32) uint64 {
	if provided != nil {
		c.threadLevel(provided)
	}
	if c.starts++; c.starts > 1 {
		if !c.isNVSHMEM() { // which counts them
			c.fail(fault.New(fault.Other, "rocSHMEM is initialised a second time"))
		}
		return 0
	}
	var variables []string // NVSHMEM's heap grows past its own
	if !c.isNVSHMEM() {
		variables = []string{"ROCSHMEM_HEAP_SIZE", "ROC_SHMEM_HEAP_SIZE"}
	}
	limit, err := symmetric.HeapLimit(c.rank.Job, variables...)
	c.check(err)
	p, err := symmetric.Start(members(), min(limit, int(c.gpu.FreeBytes())))
	c.check(err)
	c.teams[sharedTeam] = team{p.Shared, p.Shared.Duplicate()}
	if c.isNVSHMEM() {
		c.teams[nodeTeam] = team{p.Shared.Duplicate(), p.Shared.Duplicate()}
	}
	c.teams[worldTeam], c.contexts[defaultContext] = team{p.World, p.World.Duplicate()}, p.Default
	c.openHeap(p)
	if !c.everRan {
		c.rank.AddAdvancer(&c.symmetricHeap)
	}
	c.self, c.everRan = p, true
	c.native.Begin()
	return 0
}

func (c *call) finalize() uint64 {
	p := c.pe()
	if c.starts--; c.starts > 0 {
		return 0
	}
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

// runOnStream queues a call, with a copy of its words.
func (c *call) runOnStream(function int, args *bridge.Args) uint64 {
	c.pe()
	c.symmetricHeap.Advance()
	var words bridge.Args
	last := args[3] / streamUnit
	copy(words[:], unsafe.Slice(&args[0], last+1))
	words[3] %= streamUnit
	queued := call{State: c.State, Call: c.Call, inStream: true}
	if c.onStream(handle(words[last]), func(s *device.Stream) status {
		s.Enqueue(c.Call, func() { queued.symmetricFunction(function, &words) })
		return success
	}) != success {
		c.fail(fault.New(fault.Arg, "%s is passed a stream that is not valid, or was destroyed", c.Name))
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
