package mpi

import (
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

func (st *State) running() bool { return st.openings.Load() > 0 }

func (st *State) notRunning(name string) error {
	if st.finalized.Load() {
		late := fault.New(fault.Other, "%s is called after MPI_Finalize", name)
		if name == "MPI_Free_mem" { // as static destructors do
			return st.rank.Forgive(late.SurvivedBy(fault.OpenMPI, "leftover"))
		}
		return late
	}
	return fault.New(fault.Other, "%s is called before MPI_Init", name)
}

// open begins the world model or a session.
func (c *call) open(level int) {
	c.enter()
	if level == abi.MPI_THREAD_MULTIPLE {
		c.rank.AllowAnyThread()
		c.anyThread = true
	}
	c.rank.On.Lost = c.checkNotExposed
	c.checksThreads = false // a session has no main thread
	c.endpoint = c.native.Endpoint()
	c.endpoint.IsFull = c.isFull
	c.native.Begin()
	c.openings.Add(1)
	if !c.joined.Load() {
		c.rank.On.PermitsReset.Listen(c.resetCache)
		c.rank.On.Sharing.Listen(c.listShared)
	}
	c.rank.ResetPermits()
	c.joined.Store(true)
}

// shut undoes open.
func (st *State) shut() {
	if st.openings.Add(-1) == 0 {
		st.reportLeaks()
		st.endpoint.WarnOfLargeTags()
	}
	st.native.End()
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
		c.rank.Survivable("argument", func() error { return wrong })
	}
	return nil
}

func (c *call) initialize(level int) error {
	if c.initialized.Load() {
		return fault.New(fault.Other, "MPI is initialised a second time")
	}
	c.open(level)
	c.communicators.define(abi.MPI_COMM_WORLD, &communicator{Comm: c.endpoint.World(), errorOwner: errorOwner{errhandler: c.initialHandler()}, state: c.State})
	c.communicators.define(abi.MPI_COMM_SELF, &communicator{Comm: c.endpoint.Self(), errorOwner: errorOwner{errhandler: c.initialHandler()}, state: c.State})
	c.threadLevel.Store(int32(level))
	c.mainThread.Store(int64(c.native.Thread()))
	c.checksThreads = c.rank.Job.Strict() && c.openings.Load() == 1 && level != abi.MPI_THREAD_MULTIPLE
	c.infos.shared = level != abi.MPI_THREAD_SINGLE && !c.rank.Threaded() && !c.rank.Watched()
	c.initialized.Store(true)
	c.cache.rememberComm(c.communicators.find(abi.MPI_COMM_WORLD)) // reading a page before it is written takes two faults
	return nil
}

func mpiFinalize(c *call) error {
	if !c.initialized.Load() || c.finalized.Load() {
		return c.notRunning(c.name)
	}
	builtIn := c.communicators.getAll([]handle{abi.MPI_COMM_SELF, abi.MPI_COMM_WORLD})
	for _, cm := range builtIn {
		if err := cm.attributes.Clear(cm.handle); err != nil {
			return err
		}
	}
	for w := range c.windows.all {
		if err := w.CheckClosed("left behind"); err != nil && c.openings.Load() == 1 {
			c.rank.Survivable("leftover", func() error { return err })
		}
	}
	c.checksThreads = false
	c.endpoint.Finalize()
	for _, cm := range builtIn {
		c.communicators.remove(cm)
	}
	c.finalized.Store(true)
	c.shut()
	return nil
}

func mpiInitialized(c *call) (bool, error) { return c.initialized.Load(), nil }

func mpiFinalized(c *call) (bool, error) { return c.finalized.Load(), nil }

func mpiQueryThread(c *call) (int, error) {
	if !c.initialized.Load() {
		return abi.MPI_THREAD_MULTIPLE, nil // as every session is
	}
	return int(c.threadLevel.Load()), nil
}

func mpiIsThreadMain(c *call) (bool, error) {
	return c.mainThread.Load() == int64(c.native.Thread()), nil
}

// The whole job ends, whatever the communicator.
func mpiAbort(c *call, _ handle, code int) error {
	c.enter()
	c.rank.Abort(code)
	return nil
}
