package mpi

import (
	"sync/atomic"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

var (
	endpoint  *comm.Endpoint
	anyThread bool // the world model or some session has had MPI_THREAD_MULTIPLE

	// Any thread may read these at any time.
	initialized, finalized atomic.Bool
	openings               atomic.Int32 // the world model, and each session
	threadLevel            atomic.Int32
	mainThread             atomic.Int64
)

func running() bool { return openings.Load() > 0 }

func notRunning(name string) error {
	if finalized.Load() {
		late := fault.New(fault.Other, "%s is called after MPI_Finalize", name)
		if name == "MPI_Free_mem" { // as static destructors do
			return rank.Forgive(late.SurvivedBy(fault.OpenMPI, "leftover"))
		}
		return late
	}
	return fault.New(fault.Other, "%s is called before MPI_Init", name)
}

// open begins the world model or a session.
func (c *call) open(level int) {
	c.enter()
	if level == abi.MPI_THREAD_MULTIPLE {
		rank.AllowAnyThread()
		stopCache()
		anyThread = true
	} else if !anyThread {
		startCache()
	}
	if offered != nil && rank.Job.Strict() && !rank.Job.Allowed("buffer-size") {
		offered.wantsFrames = 1
	}
	mainThreadOnly = false // a session has no main thread
	endpoint = bridge.Endpoint()
	endpoint.IsFull = func() bool { return roomForCommunicator() != nil }
	bridge.Begin()
	openings.Add(1)
	joined.Store(true)
}

// shut undoes open.
func shut() {
	if openings.Add(-1) == 0 {
		reportLeaks()
	}
	bridge.End()
}

func mpiInit(c *call, _, _ address) error {
	return c.initialize(abi.MPI_THREAD_SINGLE)
}

// MPICH checks neither argument.
func mpiInitThread(c *call, _, _ address, level int, provided ints) error {
	var wrong error
	if !isThreadLevel(level) {
		wrong, level = fault.New(fault.Arg, "%d is not a thread level", level), abi.MPI_THREAD_MULTIPLE
	}
	if provided.address == 0 {
		wrong = badPointer{0, provided.name}.refused()
	} else {
		provided.set(level)
	}
	check(c.initialize(level))
	if wrong != nil {
		rank.Survivable("argument", func() error { return wrong })
	}
	return nil
}

func (c *call) initialize(level int) error {
	if initialized.Load() {
		return fault.New(fault.Other, "MPI is initialised a second time")
	}
	c.open(level)
	communicators.define(abi.MPI_COMM_WORLD, &communicator{Comm: endpoint.World(), errorOwner: errorOwner{errhandler: initialHandler()}})
	communicators.define(abi.MPI_COMM_SELF, &communicator{Comm: endpoint.Self(), errorOwner: errorOwner{errhandler: initialHandler()}})
	threadLevel.Store(int32(level))
	mainThread.Store(int64(syscall.Gettid()))
	mainThreadOnly = rank.Job.Strict() && openings.Load() == 1 && onlyMainThreadMayCall(level)
	infos.shared = level != abi.MPI_THREAD_SINGLE && !rank.Threaded() && rank.Observer == nil
	initialized.Store(true)
	return nil
}

func mpiFinalize(c *call) error {
	if !initialized.Load() || finalized.Load() {
		return notRunning(c.name)
	}
	builtIn := communicators.getAll([]handle{abi.MPI_COMM_SELF, abi.MPI_COMM_WORLD})
	for _, cm := range builtIn {
		if err := cm.attributes.Clear(cm.handle); err != nil {
			return err
		}
	}
	for w := range windows.all {
		if err := w.CheckClosed("left behind"); err != nil && openings.Load() == 1 {
			rank.Survivable("leftover", func() error { return err })
		}
	}
	mainThreadOnly = false
	stopCache()
	endpoint.Finalize()
	for _, cm := range builtIn {
		communicators.remove(cm)
	}
	finalized.Store(true)
	shut()
	return nil
}

func mpiInitialized(*call) (bool, error) { return initialized.Load(), nil }

func mpiFinalized(*call) (bool, error) { return finalized.Load(), nil }

func mpiQueryThread(*call) (int, error) {
	if !initialized.Load() {
		return abi.MPI_THREAD_MULTIPLE, nil // as every session is
	}
	return int(threadLevel.Load()), nil
}

func mpiIsThreadMain(*call) (bool, error) { return mainThread.Load() == int64(syscall.Gettid()), nil }

// The whole job ends, whatever the communicator.
func mpiAbort(c *call, _ handle, code int) error {
	c.enter()
	rank.Abort(code)
	return nil
}
