package mpi

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/shm"
)

type window struct {
	errorOwner
	*rma.Window
	state      *State
	attributes attr.Set
	exposures  map[address]exposure // by start
	freed      address              // the start of one whose memory was freed
	freedAt    job.Site
	// Those that Go has seen in this epoch, and in the last that had any.
	operations, earlierOperations int

	// predefined holds the attributes from MPI_WIN_BASE on. All but that point to the fields below.
	predefined          [5]address
	size                int
	unit, flavor, model int32
}

func (cm *communicator) newWindow(made *rma.Window, err error) (*window, error) {
	if err != nil {
		return nil, err
	}
	base, size, unit := made.Local()
	w := &window{Window: made, size: size, unit: int32(unit), flavor: int32(made.Flavor()), model: abi.MPI_WIN_UNIFIED}
	if made.Separate() {
		w.model = abi.MPI_WIN_SEPARATE
	}
	w.session, w.state, w.Holder = cm.session, cm.state, w
	w.predefined = [...]address{address(uintptr(base)), addressOf(&w.unit), addressOf(&w.size), addressOf(&w.flavor), addressOf(&w.model)}
	return w, nil
}

// Withdraw is how the engine takes its permits back.
func (w *window) Withdraw() {
	if w.operations > 0 {
		w.operations, w.earlierOperations = 0, w.operations
	}
	w.state.withdraw(ofEpoch, w.handle, 0)
}

// memory is the start of the user's memory for a window, which need not exist if there is none of it.
func (a address) memory(size int) unsafe.Pointer {
	if size > 0 {
		return a.pointer("base")
	}
	if a.usable() {
		return shm.Address(uintptr(a))
	}
	return nil
}

func mpiWinCreate(c *call, base address, size, unit int, given *info.Info, cm *communicator) (*window, error) {
	if base == abi.MPI_BOTTOM {
		return cm.newWindow(rma.Create(cm.Comm, nil, size, unit, given))
	}
	w, err := cm.newWindow(rma.Create(cm.Comm, c.announceWindow(base.memory(size), size), size, unit, given))
	if err == nil {
		c.expose(w, base, size)
	}
	return w, err
}

func mpiWinCreateDynamic(_ *call, given *info.Info, cm *communicator) (*window, error) {
	return cm.newWindow(rma.CreateDynamic(cm.Comm, given))
}

func withBase(w *window, err error) (address, *window, error) {
	if err != nil {
		return 0, nil, err
	}
	return w.predefined[0], w, nil
}

func mpiWinAllocate(_ *call, size, unit int, given *info.Info, cm *communicator) (address, *window, error) {
	return withBase(cm.newWindow(rma.Allocate(cm.Comm, size, unit, given)))
}

func mpiWinAllocateShared(_ *call, size, unit int, given *info.Info, cm *communicator) (address, *window, error) {
	return withBase(cm.newWindow(rma.AllocateShared(cm.Comm, size, unit, given)))
}

func mpiWinFree(c *call, w *window) (*window, error) {
	check(w.Close())
	for _, start := range slices.Sorted(maps.Keys(w.exposures)) {
		w.exposures[start].end(c, w) // first, since a delete callback may free the memory
	}
	check(w.attributes.Clear(w.handle))
	check(w.Free())
	c.windows.remove(w)
	return nil, nil
}

func mpiWinAttach(c *call, w *window, base address, size int) error {
	check(w.Attach(c.announceWindow(base.memory(size), size), size))
	c.expose(w, base, size)
	return nil
}

func mpiWinDetach(c *call, w *window, base address) error {
	check(w.Detach(base.memory(0)))
	if e, exposed := w.exposures[base]; exposed {
		e.end(c, w)
	}
	return nil
}

func mpiWinSharedQuery(_ *call, w *window, target int) (size, unit int, start address, err error) {
	base, size, unit, err := w.SharedQuery(target)
	return size, unit, address(uintptr(base)), err
}

func mpiWinGetGroup(c *call, w *window) (*group, error) {
	return c.groupOf(w.Comm().Group(), w.session), nil
}

func mpiWinGetInfo(c *call, w *window) (*info.Info, error) {
	hints := c.infos.sparePairs()
	w.CopyHints(hints)
	return c.withKinds(w.session, hints), nil
}

func mpiWinSetInfo(c *call, w *window, given *info.Info) error {
	w.SetHints(given)
	return nil
}

func mpiWinGetName(c *call, h handle, name chars) (int, error) {
	if h == c.windows.null {
		return c.writeText(name, c.windows.nullName, abi.MPI_MAX_OBJECT_NAME), nil
	}
	return c.writeText(name, c.windows.get(h).Name, abi.MPI_MAX_OBJECT_NAME), nil
}

func mpiWinSetName(_ *call, w *window, name string) error {
	w.SetName(objectName(name))
	return nil
}
